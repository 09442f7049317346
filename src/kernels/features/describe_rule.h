#pragma once

#include <array>
#include <cmath>

#include "kernels/angles.h"
#include "kernels/peaks/peaks.h"
#include "kernels/sampling.h"

namespace pulvinar::kernels::features {

/// 4 by 4 histograms of 8 directions.
inline constexpr int kDescriptorLength = 128;
inline constexpr int kMostLevels = 8;

struct Corner {
  Point place;         ///< In the picture.
  float scale = 0;     ///< Pixels of the picture to one of its level; 0 if there is no corner.
  float radians = 0;   ///< Of its strongest gradient, from the x axis towards the y axis.
  float strength = 0;  ///< The fourth root of Harris's measure.
};

/// One level of the pyramids of a batch.
struct Level {
  Planes<const float> right;  ///< The gradient.
  Planes<const float> down;
  Point scale;
  int end = 0;  ///< Of its run of a picture's corners.
};

/// Gradients on a turned square grid about a point, as weights and directions from its own.
template <int Side>
struct GradientSamples {
  std::array<float, Side * Side> weights;
  std::array<float, Side * Side> turns;

  /// Their weights fall to 0 at `reach` steps from the centre.
  PULVINAR_PORTABLE GradientSamples(const Level& level, int picture, Peak centre, float step,
                                    float radians, float reach) {
    const float* right = level.right[picture].data;
    const float* down = level.down[picture].data;
    const int width = level.right.size.width;
    const float last_x = width - 1.01F;
    const float last_y = level.right.size.height - 1.01F;
    const float cosine = std::cos(radians);
    const float sine = std::sin(radians);
    for (int i = 0; i < Side * Side; ++i) {
      const int row = i / Side;
      const float u = i % Side - (Side - 1) / 2.0F;
      const float v = row - (Side - 1) / 2.0F;
      const float x = std::min(std::max(0.0F, centre.x + step * (u * cosine - v * sine)), last_x);
      const float y = std::min(std::max(0.0F, centre.y + step * (u * sine + v * cosine)), last_y);
      const int at = static_cast<int>(y) * width + static_cast<int>(x);
      const auto sample = [&](const float* plane) {
        const float share = x - static_cast<int>(x);
        return mix(mix(plane[at], plane[at + 1], share),
                   mix(plane[at + width], plane[at + width + 1], share), y - static_cast<int>(y));
      };
      const float gx = sample(right);
      const float gy = sample(down);
      const float window = std::max(0.0F, 1 - (u * u + v * v) / (reach * reach));
      weights[i] = window * window * std::sqrt(gx * gx + gy * gy);
      turns[i] = turns_of(gx * cosine + gy * sine, gy * cosine - gx * sine);
    }
  }
};

/// Gives each peak of Harris's measure its direction and descriptor. A layer is a picture.
struct Describe {
  static constexpr int kCost = 4000;

  std::array<Level, kMostLevels> levels;
  ImageView<const Peak> peaks;
  ImageView<Corner> corners;
  Planes<float> descriptors;  ///< A row for each corner: of length 1, or zeros for none.

  PULVINAR_PORTABLE void operator()(int index, int /*y*/, int picture) const {
    const Peak peak = peaks(index, picture);
    float* descriptor = descriptors[picture].row(index);
    if (peak.height == 0) {
      corners(index, picture) = {};
      for (int i = 0; i < kDescriptorLength; ++i) descriptor[i] = 0;
      return;
    }
    int rank = 0;
    while (index >= levels[rank].end) ++rank;
    const Level& level = levels[rank];
    const float radians = direction_at(level, picture, peak);
    corners(index, picture) = {{(peak.x + 0.5F) * level.scale.x, (peak.y + 0.5F) * level.scale.y},
                               level.scale.x,
                               radians,
                               std::sqrt(std::sqrt(peak.height))};
    fill_histograms(GradientSamples<16>(level, picture, peak, 1.5F, radians, 14), descriptor);
  }

  PULVINAR_PORTABLE static float direction_at(const Level& level, int picture, Peak peak) {
    constexpr int kBins = 32;
    const GradientSamples<12> samples(level, picture, peak, 1.5F, 0, 6.5F);
    std::array<float, kBins> bins{};
    for (int i = 0; i < 12 * 12; ++i) {
      const float place = samples.turns[i] * kBins;
      const int bin = static_cast<int>(place);
      bins[bin % kBins] += samples.weights[i] * (bin + 1 - place);
      bins[(bin + 1) % kBins] += samples.weights[i] * (place - bin);
    }
    const auto smooth = [&](int bin) {
      const auto at = [&](int offset) { return bins[(bin + offset + kBins) % kBins]; };
      return at(-2) + at(2) + 4 * (at(-1) + at(1)) + 6 * at(0);
    };
    int best = 0;
    float most = smooth(0);
    for (int bin = 1; bin < kBins; ++bin) {
      if (smooth(bin) <= most) continue;
      best = bin;
      most = smooth(bin);
    }
    const float before = most - smooth(best - 1);
    const float after = most - smooth(best + 1);
    return (best + (before - after) / (2 * (before + after) + 1e-20F)) * (kRadiansPerTurn / kBins);
  }

  /// Each sample is shared among its neighbouring cells and directions. The result is the square
  /// root of each bin's share, so that a dot product is Bhattacharyya's measure of likeness.
  PULVINAR_PORTABLE static void fill_histograms(const GradientSamples<16>& samples,
                                                float* descriptor) {
    constexpr int kDirections = 8;
    constexpr int kPitch = 6 * kDirections;  // With a spare cell on either side.
    std::array<float, 6 * kPitch> bins{};
    for (int y = 0; y < 16; ++y) {
      std::array<float, kPitch> row{};
      for (int x = 0; x < 16; ++x) {
        const float place = samples.turns[16 * y + x] * kDirections;
        const int bin = static_cast<int>(place);
        const float share = ((x + 2) % 4 + 0.5F) / 4;
        for (int next = 0; next < 2; ++next) {
          const float weight =
              samples.weights[16 * y + x] * (next == 1 ? place - bin : bin + 1 - place);
          const int at = (x + 2) / 4 * kDirections + (bin + next) % kDirections;
          row[at] += weight * (1 - share);
          row[at + kDirections] += weight * share;
        }
      }
      const float share = ((y + 2) % 4 + 0.5F) / 4;
      for (int i = 0; i < kPitch; ++i) {
        bins[(y + 2) / 4 * kPitch + i] += row[i] * (1 - share);
        bins[((y + 2) / 4 + 1) * kPitch + i] += row[i] * share;
      }
    }
    const auto kept = [&](int i) { return bins[(i / 32 + 1) * kPitch + kDirections + i % 32]; };
    float total = 1e-20F;
    for (int i = 0; i < kDescriptorLength; ++i) total += kept(i);
    for (int i = 0; i < kDescriptorLength; ++i) descriptor[i] = std::sqrt(kept(i) / total);
  }
};

}  // namespace pulvinar::kernels::features
