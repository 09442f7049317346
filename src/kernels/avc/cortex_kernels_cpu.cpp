#include <functional>
#include <utility>

#include "kernels/avc/cortex_kernels.h"
#include "kernels/avc/pyramid.h"
#include "kernels/cpu/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/avc/cortex_kernels_cpu.cpp"
#include <hwy/foreach_target.h>

#include "kernels/expression/range-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pulvinar::kernels::cpu::HWY_NAMESPACE {
namespace {

/// The compiler vectorises this for each instruction set, from the arithmetic that CUDA runs too.
template <int Index = 0>
void split_image(const std::uint8_t* HWY_RESTRICT rgb, std::ptrdiff_t pixels, int channel,
                 float* HWY_RESTRICT out) {
  if (channel == Index) {
    for (std::ptrdiff_t i = 0; i < pixels; ++i) {
      out[i] = avc::channel_of(avc::Channel{Index}, rgb[i], rgb[pixels + i], rgb[2 * pixels + i]);
    }
  } else if constexpr (Index + 1 < avc::kChannels) {
    split_image<Index + 1>(rgb, pixels, channel, out);
  }
}

void split_channel(const std::uint8_t* rgb, std::ptrdiff_t pixels, int channel, float* out) {
  split_image(rgb, pixels, channel, out);
}

/// `band_sum` down every column, for each of `count` bands. Four vectors at a time hide the latency
/// of sums whose order is fixed.
void sum_down(const avc::Bands& bands, int first, int count, ImageView<const float> from,
              float origin, ImageView<float> to) {
  const int width = from.size.width;
  for (int row = 0; row < count; ++row) {
    const avc::Band band = bands.each[first + row];
    const float* weights = &bands.weights[band.weights];
    const auto add = [&](Vector sum, int i, Vector values) HWY_ATTR {
      return hn::Add(sum, hn::Mul(splat(weights[i]), hn::Sub(values, splat(origin))));
    };
    int x = 0;
    for (; x + 4 * lanes() <= width; x += 4 * lanes()) {
      Vector a = splat(0);
      Vector b = a;
      Vector c = a;
      Vector d = a;
      for (int i = 0; i < band.count; ++i) {
        const float* values = &from(x, band.first + i);
        a = add(a, i, load(values));
        b = add(b, i, load(values + lanes()));
        c = add(c, i, load(values + 2 * lanes()));
        d = add(d, i, load(values + 3 * lanes()));
      }
      store(a, &to(x, row));
      store(b, &to(x + lanes(), row));
      store(c, &to(x + 2 * lanes(), row));
      store(d, &to(x + 3 * lanes(), row));
    }
    for (; x < width; x += lanes()) {
      Vector sum = splat(0);
      for (int i = 0; i < band.count; ++i) {
        sum = add(sum, i, load_at_most(width - x, &from(x, band.first + i)));
      }
      store_at_most(width - x, sum, &to(x, row));
    }
  }
}

void transpose(ImageView<const float> from, ImageView<float> to) {
  for (int y = 0; y < from.size.height; ++y) {
    for (int x = 0; x < from.size.width; ++x) to(y, x) = from(x, y);
  }
}

void normalise(float* values, int count) {
  const auto [least, most] = range_of(values, count);
  for (int i = 0; i < count; ++i) values[i] = avc::normalised(values[i], least, most);
}

/// Sums along rows are sums down a transposed copy, so the cells are kept transposed.
void make_map_conspicuous(const avc::PyramidBands& bands, int cells, ImageView<float> map) {
  const auto [width, height] = map.size;
  const int area = cells * cells;
  thread_local std::vector<float> space;
  space.resize(2 * cells * width + (avc::kComparedLevels + 2) * area);
  const ImageView<float> wide{space.data(), {width, cells}, width};
  const ImageView<float> tall{wide.row(cells), {cells, width}, cells};
  float* sum = tall.row(width);
  float* contrast = sum + area;
  const Planes<float> levels{contrast + area, {cells, cells}, avc::kComparedLevels};

  for (int level = 0; level < levels.count; ++level) {
    sum_down(bands.shrink_down, level * cells, cells, map, map(0, 0), wide);
    transpose(wide, tall);
    sum_down(bands.shrink_along, level * cells, cells, tall, 0, levels[level]);
  }
  std::fill_n(sum, area, 0.F);
  for (int pair = 0; pair < avc::kContrasts; ++pair) {
    for (int i = 0; i < area; ++i) contrast[i] = avc::contrast_at(levels.data, area, pair, i);
    normalise(contrast, area);
    for (int i = 0; i < area; ++i) sum[i] += contrast[i];
  }
  normalise(sum, area);
  sum_down(bands.enlarge_along, 0, width, {sum, levels.size, cells}, 0, tall);
  transpose(tall, wide);
  sum_down(bands.enlarge_down, 0, height, wide, 0, map);
}

/// Moves the highest values to the front, with the least of them last.
float select_highest(float* values, std::size_t count) {
  std::nth_element(values, values + kDescriptorLength - 1, values + count, std::greater());
  return values[kDescriptorLength - 1];
}

void find_image_highest(Planes<const float> maps, int image, int images, float* highest) {
  // The maxima of groups give a threshold that enough values reach, and few exceed. A prime number
  // of groups puts neighbours, which are alike, in different ones.
  constexpr int kGroups = 509;
  const auto pixels = static_cast<int>(maps.size.area());
  std::array<float, kGroups> maxima{};
  maxima.fill(std::numeric_limits<float>::lowest());
  for (int map = image; map < maps.count; map += images) {
    for (int first = 0; first < pixels; first += kGroups) {
      const float* values = maps[map].data + first;
      const int count = std::min(pixels - first, int{kGroups});
      for (int i = 0; i < count; ++i) maxima[i] = expression::greater(maxima[i], values[i]);
    }
  }
  float bar = select_highest(maxima.data(), kGroups);

  std::array<float, 8 * kDescriptorLength> kept{};
  std::size_t count = 0;
  for (int map = image; map < maps.count; map += images) {
    const float* values = maps[map].data;
    for (int first = 0; first < pixels; first += lanes()) {
      const int end = std::min(first + lanes(), pixels);
      const Vector some = load_at_most(end - first, values + first);
      if (hn::AllFalse(Floats(), hn::Gt(some, splat(bar)))) continue;
      for (int i = first; i < end; ++i) {
        kept[count] = values[i];
        count += values[i] > bar ? 1 : 0;
      }
      if (count + kMaxLanes <= kept.size()) continue;
      bar = select_highest(kept.data(), count);
      count = kDescriptorLength;
    }
  }
  for (; count < kDescriptorLength; ++count) kept[count] = bar;
  select_highest(kept.data(), count);
  std::sort(kept.begin(), kept.begin() + kDescriptorLength, std::greater());
  std::copy_n(kept.begin(), kDescriptorLength, highest);
}

}  // namespace
}  // namespace pulvinar::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pulvinar::kernels::cpu {
namespace {

HWY_EXPORT(split_channel);
HWY_EXPORT(make_map_conspicuous);
HWY_EXPORT(find_image_highest);

class CpuCortexKernels final : public CortexKernels {
 public:
  CpuCortexKernels(Size size, int cells) : size_(size), cells_(cells), bands_(size, cells) {}

  /// Few enough for their maps to stay in the L3 cache.
  [[nodiscard]] int images_at_once() const override { return frames_at_once(8 * size_.area()); }

  void split(Planes<const std::uint8_t> rgb, const avc::ChannelPlanes& channels) override {
    const std::ptrdiff_t pixels = size_.area();
    for_each_index(rgb.count / 3 * avc::kChannels, pixels, [&](int index) {
      const int image = index / avc::kChannels;
      const int channel = index % avc::kChannels;
      if (channels[channel] == nullptr) return;
      float* out = channels[channel] + image * pixels;
      HWY_DYNAMIC_DISPATCH(split_channel)(rgb[3 * image].data, pixels, channel, out);
    });
  }

  void make_conspicuous(Planes<float> maps) override {
    for_each_index(maps.count, size_.area() * avc::kComparedLevels, [&](int map) {
      HWY_DYNAMIC_DISPATCH(make_map_conspicuous)(bands_, cells_, maps[map]);
    });
  }

  void find_highest(Planes<const float> maps, int images, float* highest) override {
    for_each_index(images, size_.area() * kDimensions, [&](int image) {
      float* own = highest + image * kDescriptorLength;
      HWY_DYNAMIC_DISPATCH(find_image_highest)(maps, image, images, own);
    });
  }

 private:
  Size size_;
  int cells_;
  avc::PyramidBands bands_;
};

}  // namespace

std::unique_ptr<CortexKernels> make_cortex_kernels(devices::Queue& /*queue*/, Size size,
                                                   int cells) {
  return std::make_unique<CpuCortexKernels>(size, cells);
}

}  // namespace pulvinar::kernels::cpu
#endif
