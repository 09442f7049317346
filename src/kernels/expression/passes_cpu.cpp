#include "kernels/expression/passes_cpu.h"

#include "kernels/cpu/parallel.h"
#include "kernels/expression/neighbours.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/expression/passes_cpu.cpp"
#include <hwy/foreach_target.h>

#include "kernels/expression/range-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pulvinar::kernels::cpu::HWY_NAMESPACE {
namespace {

namespace ex = expression;

/// The registers of a tile of this many pixels stay in the L1 cache.
constexpr int kTilePixels = 384;

/// The compiler vectorises this for each instruction set, from the arithmetic that CUDA runs too.
template <ex::Arithmetic Operation>
void calculate_tile(const float* HWY_RESTRICT a, const float* HWY_RESTRICT b, int count,
                    float* HWY_RESTRICT out) {
  for (int i = 0; i < count; ++i) out[i] = ex::calculate<Operation>(a[i], b[i]);
}

void interpret(const ex::Pointwise& chain, const ex::Sources& sources, std::ptrdiff_t first,
               std::ptrdiff_t end, float* target) {
  alignas(64) float tiles[ex::kMostRegisters][kTilePixels];
  std::array<const float*, ex::kMostRegisters> registers{};  // A load only points at its source.
  for (std::ptrdiff_t at = first; at < end; at += kTilePixels) {
    const auto count = static_cast<int>(std::min<std::ptrdiff_t>(kTilePixels, end - at));
    for (const ex::Step& step : chain.steps) {
      const bool last = &step == &chain.steps.back();
      float* out = last ? target + at : tiles[step.target];
      registers[step.target] = out;
      if (step.kind == ex::Step::Kind::load) {
        registers[step.target] = sources[step.first] + at;
        if (last) std::copy_n(registers[step.target], count, out);
      } else if (step.kind == ex::Step::Kind::constant) {
        std::fill_n(out, count, step.constant);
      } else {
        ex::with_constant(step.operation, [&](auto operation) {
          calculate_tile<operation()>(registers[step.first], registers[step.second], count, out);
        });
      }
    }
  }
}

/// As `filtered`. `at(d)` is the vector at distance d.
template <int Radius, class At>
HWY_INLINE Vector weighted(const ex::Weights& weights, const At& at) {
  Vector sum = hn::Mul(splat(weights.at[0]), at(0));
  for (int i = 1; i <= Radius; ++i) {
    const Vector pair = hn::Add(at(i), hn::Mul(splat(weights.mirror), at(-i)));
    sum = hn::Add(sum, hn::Mul(splat(weights.at[i]), pair));
  }
  return sum;
}

template <int Radius>
void filter_rows_by(const ex::Filter filter, ImageView<const float> source, int first, int end,
                    ImageView<float> target) {
  const int width = source.size.width;
  float* middle = scratch_rows(width, 1).data;
  std::array<const float*, 2 * ex::kMostRadius + 1> window{};
  const float** rows = &window[ex::kMostRadius];
  for (int y = first; y < end; ++y) {
    for (int i = -filter.down.radius; i <= filter.down.radius; ++i) {
      rows[i] = source.row(clamp_index(y + i, source.size.height));
    }
    int x = 0;
    for (; x + lanes() <= width; x += lanes()) {
      store(weighted<Radius>(filter.down, [&](int i) HWY_ATTR { return load(rows[i] + x); }),
            middle + x);
    }
    if (x < width) {
      const auto rest = [&](int i) HWY_ATTR { return load_at_most(width - x, rows[i] + x); };
      store(weighted<Radius>(filter.down, rest), middle + x);
    }
    repeat_ends(middle, width, filter.along.radius);
    for (x = 0; x < width; x += lanes()) {
      const auto beside = [&](int i) HWY_ATTR { return load(middle + x + i); };
      store_at_most(width - x, weighted<Radius>(filter.along, beside), &target(x, y));
    }
  }
}

void filter_rows(const ex::Filter& filter, ImageView<const float> source, int first, int end,
                 ImageView<float> target) {
  const auto rows = filter.down.radius == ex::kUsualRadius ? filter_rows_by<ex::kUsualRadius>
                                                           : filter_rows_by<ex::kWideRadius>;
  rows(filter, source, first, end, target);
}

/// Rows of a plane with their ends repeated, for a pass that goes down it.
class RowRing {
 public:
  RowRing(ImageView<const float> source, int radius, int first)
      : source_(source),
        radius_(radius),
        next_(first - radius),
        rows_(scratch_rows(source.size.width + 4 * kMaxLanes, 2 * radius + 1)) {}

  /// `y` may not fall from one call to the next. Four vectors may be read from any column on.
  const float* row_at(int y, ex::Offset offset) {
    for (; next_ <= y + radius_; ++next_) {
      const int width = source_.size.width;
      std::copy_n(source_.row(clamp_index(next_, source_.size.height)), width, slot(next_));
      repeat_ends(slot(next_), width, radius_);
    }
    return slot(y + offset.y) + offset.x;
  }

 private:
  [[nodiscard]] float* slot(int y) const { return rows_.row((y + radius_) % (2 * radius_ + 1)); }

  ImageView<const float> source_;
  int radius_;
  int next_;
  ImageView<float> rows_;
};

/// Four vectors at once, as each addition waits for the last.
void convolve_rows(const ex::Convolution& convolution, ImageView<const float> source, int first,
                   int end, ImageView<float> target) {
  const int width = source.size.width;
  const std::vector<ex::Tap>& taps = convolution.taps;
  RowRing ring(source, convolution.radius, first);
  std::vector<const float*> rows(taps.size());
  for (int y = first; y < end; ++y) {
    for (std::size_t i = 0; i < taps.size(); ++i) rows[i] = ring.row_at(y, taps[i].offset);
    for (int x = 0; x < width; x += 4 * lanes()) {
      Vector a = splat(0), b = a, c = a, d = a;
      for (std::size_t i = 0; i < taps.size(); ++i) {
        const auto term = [&](int k) HWY_ATTR {
          return hn::Mul(splat(taps[i].weight), load(rows[i] + x + k * lanes()));
        };
        a = hn::Add(a, term(0));
        b = hn::Add(b, term(1));
        c = hn::Add(c, term(2));
        d = hn::Add(d, term(3));
      }
      const auto put = [&](int at, Vector sum) HWY_ATTR {
        const Vector held =
            hn::Min(hn::Max(sum, splat(-ex::kLargestValue)), splat(ex::kLargestValue));
        if (at < width) store_at_most(width - at, held, &target(at, y));
      };
      put(x, a);
      put(x + lanes(), b);
      put(x + 2 * lanes(), c);
      put(x + 3 * lanes(), d);
    }
  }
}

void extreme_rows(const ex::Extreme& extreme, ImageView<const float> source, int first, int end,
                  ImageView<float> target) {
  const int width = source.size.width;
  RowRing ring(source, extreme.radius, first);
  std::array<const float*, ex::kMostOffsets> rows{};
  for (int y = first; y < end; ++y) {
    for (int i = 0; i < extreme.count; ++i) rows[i] = ring.row_at(y, extreme.offsets[i]);
    for (int x = 0; x < width; x += lanes()) {
      Vector best = load(rows[0] + x);
      for (int i = 1; i < extreme.count; ++i) {
        const Vector value = load(rows[i] + x);
        best = extreme.greatest ? hn::Max(best, value) : hn::Min(best, value);
      }
      store_at_most(width - x, best, &target(x, y));
    }
  }
}

void threshold_plane(const float* HWY_RESTRICT source, int count, float* HWY_RESTRICT target) {
  const auto [least, most] = range_of(source, count);
  for (int i = 0; i < count; ++i) target[i] = ex::bin_of(source[i], least, most - least);
  std::array<int, ex::kBins> histogram{};
  for (int i = 0; i < count; ++i) ++histogram[static_cast<int>(target[i])];
  const float last = ex::otsu_bin(histogram.data());
  for (int i = 0; i < count; ++i) target[i] = target[i] > last ? 1 : 0;
}

void distance_plane(const float* source, ImageView<float> target) {
  const auto [width, height] = target.size;
  std::transform(source, source + target.size.area(), target.data, ex::first_distance);
  const auto spread = [count = width](const float* HWY_RESTRICT from, float* HWY_RESTRICT to) {
    for (int x = 0; x < count; ++x) to[x] = ex::lesser(to[x], from[x] + 1);
  };
  for (int y = 1; y < height; ++y) spread(target.row(y - 1), target.row(y));
  for (int y = height - 2; y >= 0; --y) spread(target.row(y + 1), target.row(y));
  for (int y = 0; y < height; ++y) ex::spread_distances(target.row(y), 1, width);
}

}  // namespace
}  // namespace pulvinar::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pulvinar::kernels::cpu {
namespace {

HWY_EXPORT(interpret);
HWY_EXPORT(filter_rows);
HWY_EXPORT(convolve_rows);
HWY_EXPORT(extreme_rows);
HWY_EXPORT(threshold_plane);
HWY_EXPORT(distance_plane);

}  // namespace

using expression::Sources;

void run_pass(const expression::Pointwise& chain, const Sources& sources, ImageView<float> target) {
  for_each_range(target.size.height, target.size.width, [&](int first, int end) {
    const std::ptrdiff_t width = target.size.width;
    HWY_DYNAMIC_DISPATCH(interpret)(chain, sources, first * width, end * width, target.data);
  });
}

void run_pass(const expression::Filter& filter, const Sources& sources, ImageView<float> target) {
  const ImageView<const float> source{sources[0], target.size, target.stride};
  for_each_range(target.size.height, target.size.width, [&](int first, int end) {
    HWY_DYNAMIC_DISPATCH(filter_rows)(filter, source, first, end, target);
  });
}

void run_pass(const expression::Convolution& convolution, const Sources& sources,
              ImageView<float> target) {
  const ImageView<const float> source{sources[0], target.size, target.stride};
  for_each_range(target.size.height, target.size.width, [&](int first, int end) {
    HWY_DYNAMIC_DISPATCH(convolve_rows)(convolution, source, first, end, target);
  });
}

void run_pass(const expression::Extreme& extreme, const Sources& sources, ImageView<float> target) {
  const ImageView<const float> source{sources[0], target.size, target.stride};
  for_each_range(target.size.height, target.size.width, [&](int first, int end) {
    HWY_DYNAMIC_DISPATCH(extreme_rows)(extreme, source, first, end, target);
  });
}

void run_pass(const expression::Threshold&, const Sources& sources, ImageView<float> target) {
  const auto count = static_cast<int>(target.size.area());
  HWY_DYNAMIC_DISPATCH(threshold_plane)(sources[0], count, target.data);
}

void run_pass(const expression::Distance&, const Sources& sources, ImageView<float> target) {
  HWY_DYNAMIC_DISPATCH(distance_plane)(sources[0], target);
}

}  // namespace pulvinar::kernels::cpu
#endif
