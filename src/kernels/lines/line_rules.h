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
    edges(x, y) = 1 + static_cast<int>(std::rint(2 * kDirections * turns_of(right, down))) %
                          (2 * kDirections);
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
struct Moments {
  float count = 0;
  float along = 0;
  float off = 0;
  float along_along = 0;
  float along_off = 0;

  constexpr void add(const Moments& more) {
    count += more.count;
    along += more.along;
    off += more.off;
    along_along += more.along_along;
    along_off += more.along_off;
  }
};

/// A bar's two edges have opposite gradients. Fitted as one, they could tilt a line between them.
struct LineSums {
  static constexpr int kParts = 64;

  float length = 0;
  Moments rising;  ///< Where the picture gets lighter along the line's normal.
  Moments falling;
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
    const int normal =
        1 + static_cast<int>(std::rint(line.radians * (2 * kDirections / kRadiansPerTurn)));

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
      bool has_edge = false;
      for (int across = first; across <= last; ++across) {
        const int x = upright ? across : step;
        const int y = upright ? step : across;
        const int direction = directions[picture](x, y);
        if (direction == kNoEdge) continue;
        const int turn = wrap_index(direction - normal + kDirectionSlack, 2 * kDirections);
        if (turn % kDirections > 2 * kDirectionSlack) continue;
        const float along = (y - plane.middle_y) * cosine - (x - plane.middle_x) * sine;
        const float off = off_at(x, y);
        (turn < kDirections ? own.rising : own.falling)
            .add({1, along, off, along * along, along * off});
        has_edge = true;
      }
      if (has_edge) own.length += 1 / std::fabs(facing);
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
    constexpr float kWidestLine = 4.5F;  // A wider bar is two lines.
    LineSums all;
    for (int part = 0; part < LineSums::kParts; ++part) {
      all.length += parts[picture](part, index).length;
      all.rising.add(parts[picture](part, index).rising);
      all.falling.add(parts[picture](part, index).falling);
    }
    FittedLine& line = lines(index, picture);
    line.length = all.length < least ? 0 : all.length;
    if (line.length == 0) return;

    const bool mostly_rising = all.rising.count > all.falling.count;
    const Moments& greater = mostly_rising ? all.rising : all.falling;
    const Moments& other = mostly_rising ? all.falling : all.rising;
    const Moments& lesser = 3 * other.count > greater.count ? other : greater;
    const auto covariance = [](const Moments& m) {
      return m.along_off - m.along * m.off / m.count;
    };
    const auto spread = [](const Moments& m) {
      return m.along_along - m.along * m.along / m.count + m.count;
    };
    const float tilt =
        (covariance(greater) + covariance(lesser)) / (spread(greater) + spread(lesser));
    const float first = (greater.off - tilt * greater.along) / greater.count;
    const float second = (lesser.off - tilt * lesser.along) / lesser.count;
    const float nearer = first * first < second * second ? first : second;
    const bool is_one = first - second < kWidestLine && second - first < kWidestLine;
    line.radians -= tilt;
    line.distance += is_one ? (first + second) / 2 : nearer;
  }
};

}  // namespace pulvinar::kernels::lines
