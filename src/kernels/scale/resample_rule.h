#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "core/deep_picture.h"
#include "core/picture.h"
#include "kernels/sampling.h"

/// Bicubic scaling of a window of a picture, which may start between pixels.
namespace pulvinar::kernels {

/// Y', Cb or Cr of a picture.
template <class Sample>
struct Component {
  ImageView<Sample> plane;  ///< Its size is in samples.
  int step = 1;             ///< From one sample to the next.
  int subsampling = 1;

  [[nodiscard]] constexpr Sample& at(int x, int y) const { return plane(x * step, y); }

  /// `area` is in the picture's pixels, lies within it, and starts on a chroma sample.
  [[nodiscard]] constexpr Component part(Rect area) const {
    return {{&at(area.x / subsampling, area.y / subsampling),
             Size{area.width, area.height}.decimated(subsampling), plane.stride},
            step,
            subsampling};
  }
};

template <class Sample>
using Components = std::array<Component<Sample>, 3>;

constexpr Components<std::uint8_t> components_of(const Picture& picture) {
  const PictureFormat& format = picture.format;
  const auto chroma = [&](ImageView<std::uint8_t> plane) {
    return Component<std::uint8_t>{{plane.data, format.chroma_size(), plane.stride},
                                   format.chroma_step(),
                                   format.layout == ChromaLayout::planar_444 ? 1 : 2};
  };
  return {{{picture.luma}, chroma(picture.cb), chroma(picture.cr)}};
}

inline Components<std::uint16_t> components_of(const DeepPicture& picture) {
  return {{{picture.planes[0]}, {picture.planes[1], 1, 2}, {picture.planes[2], 1, 2}}};
}

/// Which of the source's samples make one of the target's. The filter is Catmull-Rom's, widened
/// where the target is coarser, so that nothing aliases. Samples past an end repeat the last.
struct ResampleAxis {
  float origin = 0;  ///< Where the target starts, in the source's samples.
  float pitch = 1;   ///< The length of one of the target's.
  float blur = 1;    ///< Widens the filter further.

  [[nodiscard]] constexpr int taps() const { return static_cast<int>(4 * width() + 0.999F); }

  [[nodiscard]] constexpr int first(int index) const {
    const float start = centre(index) - 2 * width();
    const auto whole = static_cast<int>(start);
    return static_cast<float>(whole) > start ? whole : whole + 1;
  }

  /// A sample's weights do not sum to one.
  [[nodiscard]] constexpr float weight(int index, int sample) const {
    const float offset = (static_cast<float>(sample) - centre(index)) / width();
    const float t = offset < 0 ? -offset : offset;
    if (t >= 2) return 0;
    return t < 1 ? 1 + t * t * (1.5F * t - 2.5F) : -0.5F * (t - 1) * (t - 2) * (t - 2);
  }

 private:
  [[nodiscard]] constexpr float width() const { return blur * std::max(pitch, 1.0F); }
  [[nodiscard]] constexpr float centre(int index) const {
    return origin + (static_cast<float>(index) + 0.5F) * pitch - 0.5F;
  }
};

/// As a rule, a place is a sample of the target. On the host, `cpu::resample` is faster.
template <class Sample>
struct Resample {
  static constexpr int kCost = 32;
  static constexpr int kLargest = sizeof(Sample) == 1 ? 255 : DeepPicture::kLargestSample;

  Component<Sample> source;
  Component<Sample> target;
  ResampleAxis across;
  ResampleAxis down;
  int dims_above = kLargest;  ///< What a result has above this level is halved.

  static constexpr Sample to_sample(float value) {
    const auto halves = static_cast<int>(2 * value);
    return static_cast<Sample>(std::min(std::max((halves + 1) >> 1, 0), +kLargest));
  }

  [[nodiscard]] constexpr Sample dimmed(int level) const {
    return static_cast<Sample>(std::min(level, (level + dims_above) / 2));
  }

  constexpr void operator()(int x, int y, int /*layer*/) const {
    const Size size = source.plane.size;
    const int left = across.first(x);
    const int top = down.first(y);
    float sum = 0;
    float total = 0;
    for (int row = top; row < top + down.taps(); ++row) {
      const float row_weight = down.weight(y, row);
      for (int column = left; column < left + across.taps(); ++column) {
        const float weight = row_weight * across.weight(x, column);
        sum += weight * source.at(clamp_index(column, size.width), clamp_index(row, size.height));
        total += weight;
      }
    }
    target.at(x, y) = dimmed(to_sample(sum / total));
  }
};

/// A rule for each component.
template <class Sample>
using Resampling = std::array<Resample<Sample>, 3>;

/// What fills the area `to` of `target` with the window of `source` at `corner`. Both are in the
/// pictures' pixels.
template <class Sample>
constexpr Resampling<Sample> resampling(const Components<Sample>& source, Point corner, Size window,
                                        const Components<Sample>& target, Rect to, float blur = 1) {
  Resampling<Sample> rules{};
  for (std::size_t index = 0; index < rules.size(); ++index) {
    const auto axis = [&](float start, int from_length, int to_length) {
      const int coarseness = source[index].subsampling;
      return ResampleAxis{start / static_cast<float>(coarseness),
                          static_cast<float>(from_length * target[index].subsampling) /
                              static_cast<float>(to_length * coarseness),
                          blur};
    };
    rules[index] = {source[index], target[index].part(to), axis(corner.x, window.width, to.width),
                    axis(corner.y, window.height, to.height)};
  }
  return rules;
}

/// The same for whole pictures.
template <class Sample>
constexpr Resampling<Sample> resampling(const Components<Sample>& source,
                                        const Components<Sample>& target) {
  const Size size = target[0].plane.size;
  return resampling(source, {}, source[0].plane.size, target, {0, 0, size.width, size.height});
}

namespace cpu {
void resample(const Resampling<std::uint8_t>& rules);
void resample(const Resampling<std::uint16_t>& rules);
}  // namespace cpu

}  // namespace pulvinar::kernels
