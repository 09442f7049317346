#pragma once

#include <algorithm>
#include <cstdint>

#include "core/image_view.h"
#include "core/picture.h"

/// The gaze model sees a picture as a grid of cells, whatever the analysis size. These are the
/// rules for filling them, which both back ends call.
namespace pulvinar::kernels::gaze {

inline constexpr int kLongerSide = 80;

/// A cell holds this many samples of luma each way, and one each of Cb and Cr.
inline constexpr int kCell = 4;
inline constexpr int kStillChannels = kCell * kCell + 2;

/// For each lag, it also holds this many samples each way of the change in luma.
inline constexpr int kChangeSamples = 2;
inline constexpr int kChangeChannels = kChangeSamples * kChangeSamples;

constexpr int cell_channels(std::size_t lags) {
  return kStillChannels + kChangeChannels * static_cast<int>(lags);
}

constexpr Size cell_grid(Size analysis) {
  const int longer = std::max(analysis.width, analysis.height);
  const auto cells = [&](int side) {
    return std::max(1, (side * kLongerSide + longer / 2) / longer);
  };
  return {cells(analysis.width), cells(analysis.height)};
}

constexpr float cells_per_pixel(Size analysis) {
  return static_cast<float>(kLongerSide) /
         static_cast<float>(std::max(analysis.width, analysis.height));
}

/// The pixels of an axis that part `index` of `parts` touches: at least one.
struct Span {
  constexpr Span(int index, int parts, int pixels)
      : first(index * pixels / parts), end(ceil_div((index + 1) * pixels, parts)) {}

  int first;
  int end;
};

constexpr float mean_of(ImageView<const float> image, Span columns, Span rows) {
  float sum = 0;
  for (int y = rows.first; y < rows.end; ++y) {
    for (int x = columns.first; x < columns.end; ++x) sum += image(x, y);
  }
  return sum / static_cast<float>((columns.end - columns.first) * (rows.end - rows.first));
}

constexpr float luma_input(float level) {
  return (level - 128) * (1.0F / 64);
}

/// A frame is remembered as its luma at this size, in 256ths of a level.
constexpr Size memory_size(Size grid) {
  return {kChangeSamples * grid.width, kChangeSamples * grid.height};
}

constexpr std::uint16_t remembered(float level) {
  return static_cast<std::uint16_t>(std::min(std::max(level, 0.0F), 255.0F) * 256);
}

/// From -3 to 3. It saturates, so that the slight change of a mouth counts beside that of a cut.
constexpr float change_input(std::uint16_t now, std::uint16_t before) {
  const int change = now - before;
  return static_cast<float>(3 * change) / static_cast<float>(std::max(change, -change) + 12 * 256);
}

/// A cell's colour is the mean of this many samples each way, however many pixels it has.
inline constexpr int kColorSamples = 4;

/// Where sample `index` lies, of all those along an axis of `cells`.
constexpr int color_sample(int index, int cells, int pixels) {
  return (2 * index + 1) * pixels / (2 * kColorSamples * cells);
}

constexpr float color_input(int sum_of_samples, const PictureFormat& format) {
  const float mean = static_cast<float>(sum_of_samples) / (kColorSamples * kColorSamples);
  return (mean - 128) * (format.full_range ? 1.0F / 32 : 255.0F / 224 / 32);
}

}  // namespace pulvinar::kernels::gaze
