#include <atomic>

#include "kernels/cpu/parallel.h"
#include "kernels/flow/steps_cpu.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/flow/refine_cpu.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pulvinar::kernels::cpu::HWY_NAMESPACE {
namespace {

constexpr int kEquations = 2 * flow::kOrientations;

/// For a vector of grid points, the constraints `dx u + dy v + dt = 0`.
struct Equations {
  using Terms = std::array<std::array<float, kMaxLanes>, kEquations>;
  alignas(64) Terms dx;
  alignas(64) Terms dy;
  alignas(64) Terms dt;
};

/// One part, real or imaginary, of a subband in both frames.
struct Part {
  const float* from;
  const float* to;

  [[nodiscard]] HWY_INLINE Vector mean(std::ptrdiff_t offset) const {
    return hn::Mul(splat(0.5F), hn::Add(load(from + offset), load(to + offset)));
  }
};

HWY_INLINE void differentiate(Part real, Part imaginary, std::ptrdiff_t step,
                              const flow::Wave& wave, float* real_out, float* imaginary_out) {
  const Vector cosine = splat(wave.cosine);
  const Vector frequency = splat(wave.frequency);
  const Vector sine = splat(wave.sine);
  const Vector turned_real = hn::NegMulAdd(sine, hn::Add(real.mean(step), real.mean(-step)),
                                           hn::Mul(frequency, real.mean(0)));
  const Vector turned_imaginary =
      hn::NegMulAdd(sine, hn::Add(imaginary.mean(step), imaginary.mean(-step)),
                    hn::Mul(frequency, imaginary.mean(0)));
  store(hn::MulSub(cosine, hn::Sub(real.mean(step), real.mean(-step)), turned_imaginary), real_out);
  store(hn::MulAdd(cosine, hn::Sub(imaginary.mean(step), imaginary.mean(-step)), turned_real),
        imaginary_out);
}

/// Also counts how many of the first `points` are textured and explained.
void set_up(const flow::Waves& waves, const Subbands& from, const Subbands& to, int x, int y,
            int points, Equations& equations, flow::Agreement& agreement) {
  const std::ptrdiff_t stride = from[0].view().stride;
  Vector energy = splat(0);
  Vector change = splat(0);
  for (int i = 0; i < kEquations; i += 2) {
    const Part real{from[i].row(y + 1) + x + 1, to[i].row(y + 1) + x + 1};
    const Part imaginary{from[i + 1].row(y + 1) + x + 1, to[i + 1].row(y + 1) + x + 1};
    differentiate(real, imaginary, 1, waves.across[i / 2], equations.dx[i].data(),
                  equations.dx[i + 1].data());
    differentiate(real, imaginary, stride, waves.down[i / 2], equations.dy[i].data(),
                  equations.dy[i + 1].data());
    for (int equation = i; const Part& part : {real, imaginary}) {
      const Vector a = load(part.from);
      const Vector b = load(part.to);
      const Vector dt = hn::Sub(b, a);
      store(dt, equations.dt[equation++].data());
      energy = hn::MulAdd(a, a, hn::MulAdd(b, b, energy));
      change = hn::MulAdd(dt, dt, change);
    }
  }
  energy = keep_first(points, hn::Mul(splat(0.5F), energy));
  const auto textured = hn::Gt(energy, splat(flow::kLeastTexture));
  const auto explained = hn::And(textured, hn::Lt(change, energy));
  agreement.textured += static_cast<int>(hn::CountTrue(Floats(), textured));
  agreement.explained += static_cast<int>(hn::CountTrue(Floats(), explained));
}

/// One pass of least squares. If `Reweigh`, by Tukey's biweight of the residuals at (u, v).
template <bool Reweigh>
HWY_INLINE void solve(const Equations& equations, Vector& u, Vector& v) {
  Vector xx = splat(flow::kRegularisation);
  Vector yy = xx;
  Vector xy = splat(0);
  Vector xt = xy;
  Vector yt = xy;
  for (int i = 0; i < kEquations; ++i) {
    const Vector dx = load(equations.dx[i].data());
    const Vector dy = load(equations.dy[i].data());
    const Vector dt = load(equations.dt[i].data());
    Vector weight = splat(1);
    if constexpr (Reweigh) {
      const Vector residual =
          hn::Mul(hn::MulAdd(dx, u, hn::MulAdd(dy, v, dt)), splat(1 / flow::kTukeyLimit));
      weight = hn::Max(hn::NegMulAdd(residual, residual, splat(1)), splat(0));
      weight = hn::Mul(weight, weight);
    }
    const Vector weighted_dx = hn::Mul(weight, dx);
    const Vector weighted_dy = hn::Mul(weight, dy);
    xx = hn::MulAdd(weighted_dx, dx, xx);
    xy = hn::MulAdd(weighted_dx, dy, xy);
    yy = hn::MulAdd(weighted_dy, dy, yy);
    xt = hn::MulAdd(weighted_dx, dt, xt);
    yt = hn::MulAdd(weighted_dy, dt, yt);
  }
  const Vector inverse = hn::Div(splat(1), hn::MulSub(xx, yy, hn::Mul(xy, xy)));
  u = hn::Mul(hn::MulSub(xy, yt, hn::Mul(yy, xt)), inverse);
  v = hn::Mul(hn::MulSub(xy, xt, hn::Mul(xx, yt)), inverse);
}

flow::Agreement refine_row(const flow::Waves& waves, const Subbands& from, const Subbands& to,
                           const FlowField& field, int y) {
  const int width = field[0].size().width;
  flow::Agreement agreement;
  Equations equations;
  for (int x = 0; x < width; x += lanes()) {
    set_up(waves, from, to, x, y, width - x, equations, agreement);
    Vector u = splat(0);
    Vector v = splat(0);
    solve<false>(equations, u, v);
    for (int pass = 1; pass < flow::kTukeyPasses; ++pass) solve<true>(equations, u, v);
    const auto credible =
        hn::Lt(hn::MulAdd(u, u, hn::Mul(v, v)), splat(flow::kLongestStep * flow::kLongestStep));
    float* right = field[0].row(y) + x;
    float* down = field[1].row(y) + x;
    store(hn::Add(load(right), hn::IfThenElseZero(credible, u)), right);
    store(hn::Add(load(down), hn::IfThenElseZero(credible, v)), down);
  }
  return agreement;
}

}  // namespace
}  // namespace pulvinar::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pulvinar::kernels::cpu {
namespace {

HWY_EXPORT(refine_row);

}  // namespace

flow::Agreement refine_flow(const flow::Waves& waves, const Subbands& from, const Subbands& to,
                            const FlowField& field) {
  const Size grid = field[0].size();
  std::atomic<int> textured = 0;
  std::atomic<int> explained = 0;
  for_each_index(grid.height, std::ptrdiff_t{kFlowGridStep} * kFlowGridStep * grid.width,
                 [&](int y) {
                   const auto row = HWY_DYNAMIC_DISPATCH(refine_row)(waves, from, to, field, y);
                   textured += row.textured;
                   explained += row.explained;
                 });
  return {textured, explained};
}

}  // namespace pulvinar::kernels::cpu
#endif
