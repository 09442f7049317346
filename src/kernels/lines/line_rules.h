#pragma once

#include <cmath>

#include "kernels/angles.h"
#include "kernels/lines/line_transforms.h"
#include "kernels/peaks/peaks.h"
#include "kernels/sampling.h"

/// What comes before and after Hough's transform. A peak is only as exact as its cell, and a drawn
/// line has an edge on either side. So each peak is then fitted to the edge pixels near it.
namespace pulvinar::kernels::lines {

/// Replaces each edge pixel with its direction.
struct FindDirections {
  static constexpr int kCost = 2;

  ImageView<const std::uint8_t> luma;
  ImageView<std::uint8_t> edges;

  PULVINAR_PORTABLE void operator()(int x, int y, int /*layer*/) const {
    if (edges(x, y) == kNoEdge) return;
    const int blur[] = {1, 4, 6, 4, 1};
    const int slope[] = {-1, -2, 0, 2, 1};
    int right = 0;
    int down = 0;
    for (int j = 0; j < 5; ++j) {
      const std::uint8_t* row = luma.row(clamp_index(y + j - 2, luma.size.height));
      for (int i = 0; i < 5; ++i) {
        const int sample = row[clamp_index(x + i - 2, luma.size.width)];
        right += slope[i] * blur[j] * sample;
        down += blur[i] * slope[j] * sample;
      }
    }
    edges(x, y) = 1 + static_cast<int>(std::rint(360 * turns_of(right, down))) % kDirections;
  }
};

/// About the middle pixel of Hough's plane.
struct FittedLine {
  float radians = 0;   ///< Of its normal.
  float distance = 0;  ///< Along its normal.
  float length = 0;    ///< Of the parts that have an edge; 0 if there is no line.
};

/// A place is a peak, and its row the picture.
struct StartLines {
  static constexpr int kCost = 1;

  ImageView<const Peak> peaks;
  HoughPlane plane;
  ImageView<FittedLine> lines;

  constexpr void operator()(int x, int y, int /*layer*/) const {
    const Peak peak = peaks(x, y);
    lines(x, y) = {plane.radians_of(peak.y), peak.x - plane.reach, peak.height};
  }
};

/// Of edge pixels at `along` a line and `off` it.
struct LineSums {
  static constexpr int kParts = 64;

  float length = 0;
  float count = 0;
  float along = 0;
  float off = 0;
  float along_along = 0;
  float along_off = 0;
};

/// A place is a part of a line; its row is the line, and its layer the picture.
struct SumAlongLines {
  static constexpr int kCost = 500;

  Planes<const std::uint8_t> directions;
  HoughPlane plane;
  ImageView<const FittedLine> lines;
  float band = 0;  ///< How far off a pixel may lie.
  Planes<LineSums> parts;

  PULVINAR_PORTABLE void operator()(int part, int index, int picture) const {
    const FittedLine line = lines(index, picture);
    LineSums& sums = parts[picture](part, index) = {};
    if (line.length <= 0) return;
    const float cosine = std::cos(line.radians);
    const float sine = std::sin(line.radians);
    const int degrees = 1 + static_cast<int>(std::rint(line.radians * (360 / kRadiansPerTurn)));

    // It steps along the axis that the line is nearer to, and looks across that.
    const bool upright = std::fabs(cosine) > std::fabs(sine);
    const float facing = upright ? cosine : sine;
    const Size size = directions.size;
    const int steps = upright ? size.height : size.width;
    const auto off_at = [&](int x, int y) {
      return (x - plane.middle_x) * cosine + (y - plane.middle_y) * sine - line.distance;
    };
    LineSums own;
    for (int step = steps * part / LineSums::kParts; step < steps * (part + 1) / LineSums::kParts;
         ++step) {
      const float crossing = -(upright ? off_at(0, step) : off_at(step, 0)) / facing;
      const int first =
          std::max(0, static_cast<int>(std::ceil(crossing - band / std::fabs(facing))));
      const int last = std::min((upright ? size.width : size.height) - 1,
                                static_cast<int>(std::floor(crossing + band / std::fabs(facing))));
      const float count_before = own.count;
      for (int across = first; across <= last; ++across) {
        const int x = upright ? across : step;
        const int y = upright ? step : across;
        const int direction = directions[picture](x, y);
        if (direction == kNoEdge ||
            wrap_index(direction - degrees + kDirectionSlack, kDirections) > 2 * kDirectionSlack) {
          continue;
        }
        const float along = (y - plane.middle_y) * cosine - (x - plane.middle_x) * sine;
        own.count += 1;
        own.along += along;
        own.off += off_at(x, y);
        own.along_along += along * along;
        own.along_off += along * off_at(x, y);
      }
      if (own.count > count_before) own.length += 1 / std::fabs(facing);
    }
    sums = own;
  }
};

/// Moves each line onto its pixels, by least squares. A place is a line, and its row the picture.
struct FitLines {
  static constexpr int kCost = LineSums::kParts;

  Planes<const LineSums> parts;
  float least = 0;  ///< A shorter line is dropped.
  ImageView<FittedLine> lines;

  constexpr void operator()(int index, int picture, int /*layer*/) const {
    const auto total = [&](float LineSums::*member) {
      double sum = 0;
      for (int part = 0; part < LineSums::kParts; ++part)
        sum += parts[picture](part, index).*member;
      return sum;
    };
    FittedLine& line = lines(index, picture);
    const double count = total(&LineSums::count);
    line.length = static_cast<float>(total(&LineSums::length));
    if (line.length < least) line.length = 0;
    if (line.length == 0) return;
    const double along = total(&LineSums::along);
    const double off = total(&LineSums::off);
    const double spread = total(&LineSums::along_along) - along * along / count;
    const double tilt = (total(&LineSums::along_off) - along * off / count) / (spread + count);
    line.radians -= static_cast<float>(tilt);
    line.distance += static_cast<float>((off - tilt * along) / count);
  }
};

}  // namespace pulvinar::kernels::lines
