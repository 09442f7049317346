#include <cmath>

#include "kernels/flow/steps_cpu.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/flow/pan_cpu.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pulvinar::kernels::cpu::HWY_NAMESPACE {
namespace {

HWY_INLINE Vector where_lit(Vector from, Vector to, Vector values) {
  return hn::IfThenElseZero(hn::Gt(hn::Max(from, to), splat(flow::kBlack)), values);
}

flow::LitSums sum_lit(ImageView<const float> from, ImageView<const float> to) {
  Vector count = splat(0);
  Vector sum_from = splat(0);
  Vector sum_to = splat(0);
  Vector squares = splat(0);
  for (int y = 0; y < from.size.height; ++y) {
    for (int x = 0; x < from.size.width; x += lanes()) {
      const Vector a = keep_first(from.size.width - x, load(&from(x, y)));
      const Vector b = keep_first(from.size.width - x, load(&to(x, y)));
      count = hn::Add(count, where_lit(a, b, splat(1)));
      sum_from = hn::Add(sum_from, where_lit(a, b, a));
      sum_to = hn::Add(sum_to, where_lit(a, b, b));
      squares = hn::Add(squares, where_lit(a, b, hn::MulAdd(a, a, hn::Mul(b, b))));
    }
  }
  return {sum_of(count), sum_of(sum_from), sum_of(sum_to), sum_of(squares)};
}

/// `to` has margins.
float cost_of_shift(ImageView<const float> from, ImageView<const float> to, flow::Shift shift,
                    flow::PixelCost cost) {
  const auto [width, height] = from.size;
  const int top = std::max(0, -shift.y);
  const int rows = height - std::abs(shift.y);
  Vector total = splat(0);
  for (int x = 0; x < width; x += lanes()) {
    Vector sum = splat(0);
    for (int y = top; y < top + rows; ++y) {
      const Vector a = load(&from(x, y));
      const Vector b = load(&to(x + shift.x, y + shift.y));
      const Vector difference = hn::Abs(hn::Sub(hn::Sub(a, b), splat(cost.offset)));
      const Vector capped = hn::Min(hn::Mul(difference, splat(cost.inverse_tolerance)), splat(1));
      sum = hn::Add(sum, where_lit(a, b, capped));
    }
    const Vector columns = hn::Iota(Floats(), static_cast<float>(x));
    const auto overlaps =
        hn::And(hn::Ge(columns, splat(static_cast<float>(-shift.x))),
                hn::Lt(columns, splat(static_cast<float>(width - std::max(0, shift.x)))));
    total = hn::Add(total, hn::IfThenElseZero(overlaps, sum));
  }
  return sum_of(total) / static_cast<float>(rows * (width - std::abs(shift.x)));
}

}  // namespace
}  // namespace pulvinar::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pulvinar::kernels::cpu {
namespace {

HWY_EXPORT(sum_lit);
HWY_EXPORT(cost_of_shift);

}  // namespace

flow::Pan find_pan(ImageView<const float> from, ImageView<const float> to, const Plane& scratch) {
  for (int y = 0; y < to.size.height; ++y) std::copy_n(to.row(y), to.size.width, scratch.row(y));
  const flow::LitSums sums = HWY_DYNAMIC_DISPATCH(sum_lit)(from, to);
  const flow::PixelCost cost = flow::pixel_cost(sums, std::sqrt(flow::lit_variance(sums)));
  const flow::ShiftRange range(from.size);
  std::array<float, flow::kMostShifts> costs{};
  for (int i = 0; i < range.count(); ++i) {
    costs[i] = HWY_DYNAMIC_DISPATCH(cost_of_shift)(from, scratch.view(), range[i], cost);
  }
  return flow::choose_pan(range, costs.data(), sums.count / static_cast<float>(from.size.area()));
}

}  // namespace pulvinar::kernels::cpu
#endif
