#include <atomic>
#include <vector>

#include "kernels/cpu/parallel.h"
#include "kernels/edges/canny.h"
#include "kernels/edges/hysteresis_cpu.h"
#include "kernels/sampling.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/edges/canny_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// The compiler vectorises these loops for each instruction set, from the arithmetic of canny.h.
HWY_BEFORE_NAMESPACE();
namespace pulvinar::kernels::cpu::HWY_NAMESPACE {
namespace {

/// The latest three rows of something, with two spare columns on either side.
template <class T>
class RecentRows {
 public:
  explicit RecentRows(int width) : stride_(width + 4), values_(3 * stride_) {}

  T* operator[](int y) { return &values_[(y + 3) % 3 * stride_ + 2]; }

 private:
  std::ptrdiff_t stride_;
  std::vector<T> values_;
};

[[gnu::noinline]] void blur_luma_row(ImageView<const std::uint8_t> luma, int y,
                                     std::uint16_t* HWY_RESTRICT sums,
                                     std::int16_t* HWY_RESTRICT out) {
  const auto [width, height] = luma.size;
  std::array<const std::uint8_t*, 5> rows{};
  for (int i = 0; i < 5; ++i) rows[i] = luma.row(clamp_index(y + i - 2, height));
  for (int x = 0; x < width; ++x) {
    sums[x] = canny::binomial(rows[0][x], rows[1][x], rows[2][x], rows[3][x], rows[4][x]);
  }
  sums[-2] = sums[-1] = sums[0];
  sums[width + 1] = sums[width] = sums[width - 1];
  for (int x = 0; x < width; ++x) {
    const std::uint16_t sum =
        canny::binomial(sums[x - 2], sums[x - 1], sums[x], sums[x + 1], sums[x + 2]);
    out[x] = static_cast<std::int16_t>(canny::rounded_blur(sum));
  }
}

[[gnu::flatten, gnu::noinline]] void gradient_row(std::array<const std::int16_t*, 3> rows,
                                                  int width, int* HWY_RESTRICT strengths,
                                                  int* HWY_RESTRICT axes) {
  for (int x = 0; x < width; ++x) {
    const canny::Gradient wide = canny::sobel([&](int i, int j) { return rows[j + 1][x + i]; });
    // They fit, and saying so keeps the sums in narrow lanes.
    const canny::Gradient gradient{static_cast<std::int16_t>(wide.x),
                                   static_cast<std::int16_t>(wide.y)};
    strengths[x] = gradient.strength();
    axes[x] = canny::axis_of(gradient);
  }
}

[[gnu::flatten, gnu::noinline]] void suppress_row(std::array<const int*, 3> strengths,
                                                  const int* axes, int width, canny::Limits limits,
                                                  std::uint8_t* HWY_RESTRICT classes) {
  for (int x = 0; x < width; ++x) {
    classes[x] =
        canny::classify([&](int i, int j) { return strengths[j + 1][x + i]; }, axes[x], limits);
  }
}

/// The strip is the picture's rows from `top` on. Each step runs a row behind the one before.
void classify_strip(ImageView<const std::uint8_t> luma, canny::Limits limits, int top,
                    ImageView<std::uint8_t> strip) {
  const auto [width, height] = luma.size;
  RecentRows<std::uint16_t> sums(width);
  RecentRows<std::int16_t> grey(width);
  RecentRows<int> strengths(width);
  RecentRows<int> axes(width);
  for (int y = top - 2; y < top + strip.size.height + 2; ++y) {
    if (limits.smooth) {
      blur_luma_row(luma, clamp_index(y, height), sums[0], grey[y]);
    } else {
      std::copy_n(luma.row(clamp_index(y, height)), width, grey[y]);
    }
    grey[y][-1] = grey[y][0];
    grey[y][width] = grey[y][width - 1];
    if (y < top) continue;
    if (y == 0 || y > height) {
      std::fill_n(strengths[y - 1], width, 0);
    } else {
      gradient_row({grey[y - 2], grey[y - 1], grey[y]}, width, strengths[y - 1], axes[y - 1]);
    }
    if (y < top + 2) continue;
    suppress_row({strengths[y - 3], strengths[y - 2], strengths[y - 1]}, axes[y - 2], width, limits,
                 strip.row(y - 2 - top));
  }
}

int drop_weak_pixels(std::uint8_t* classes, int count) {
  int edges = 0;
  for (int i = 0; i < count; ++i) {
    classes[i] = classes[i] == canny::kEdge ? canny::kEdge : 0;
    edges += classes[i] & 1;
  }
  return edges;
}

}  // namespace
}  // namespace pulvinar::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pulvinar::kernels::cpu {
namespace {

HWY_EXPORT(classify_strip);
HWY_EXPORT(drop_weak_pixels);

/// Edges grow within strips in parallel, and then from the strips' borders over the whole picture.
int trace_picture(ImageView<const std::uint8_t> luma, canny::Limits limits,
                  ImageView<std::uint8_t> edges) {
  constexpr int kStripRows = 64;
  const Size size = luma.size;
  const int strips = ceil_div(size.height, kStripRows);
  const auto strip_at = [&](int index) {
    const int top = index * kStripRows;
    return ImageView<std::uint8_t>{
        edges.row(top), {size.width, std::min(kStripRows, size.height - top)}, edges.stride};
  };
  for_each_index(strips, kStripRows * size.width, [&](int index) {
    const ImageView<std::uint8_t> strip = strip_at(index);
    HWY_DYNAMIC_DISPATCH(classify_strip)(luma, limits, index * kStripRows, strip);
    grow_edges(strip, 0, strip.size.height);
  });
  for (int top = kStripRows; top < size.height; top += kStripRows) {
    grow_edges(edges, top - 1, top + 1);
  }
  std::atomic<int> count = 0;
  for_each_index(strips, kStripRows * size.width / 4, [&](int index) {
    const ImageView<std::uint8_t> strip = strip_at(index);
    count += HWY_DYNAMIC_DISPATCH(drop_weak_pixels)(strip.data, strip.size.area());
  });
  return count;
}

}  // namespace

void trace_edges(Workspace /*space*/, std::span<const Picture> pictures, canny::Limits limits,
                 Planes<std::uint8_t> edges, int* counts) {
  for_each_index(edges.count, edges.size.area(),
                 [&](int i) { counts[i] = trace_picture(pictures[i].luma, limits, edges[i]); });
}

}  // namespace pulvinar::kernels::cpu
#endif
