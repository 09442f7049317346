#pragma once

#include <array>

#include "pulvinar/geometry.h"

// What the vision operators find. These structs stay as they are in every later version.
namespace pulvinar {

/// The points for which x cos(angle) + y sin(angle) is `distance`.
struct Line {
  float angle = 0;     ///< Of its normal, in degrees from the x axis towards the y axis: 0 to 180.
  float distance = 0;  ///< From the picture's top left corner; it may be negative.
  float strength = 0;  ///< In the units of the parameter "length" or "contrast".
  Point start;         ///< Where it meets the picture's border.
  Point end;
};

struct Feature {
  Point place;
  float scale = 0;  ///< 1 for the finest corners. The descriptor covers a square 24 times as wide.
  float angle = 0;  ///< Of its strongest gradient, as a line's is measured: 0 to 360.
  float strength = 0;
  std::array<float, 128> descriptor{};  ///< Of length 1.
};

/// One corner in two pictures.
struct Match {
  Point first;
  Point second;
};

struct Registration {
  /// Row by row. It maps (x, y, 1) of the first picture into the second. As in OpenCV, and unlike
  /// in a Point, the first pixel's centre is (0, 0).
  std::array<double, 9> homography{};
  int matches = 0;
  int inliers = 0;       ///< The matches that agree with it...
  float error = 0;       ///< ...and their root mean square distance from it, in pixels.
  bool refined = false;  ///< Whether it was also fitted to the pixels.
};

/// A tone whose frequency changes steadily, under a Gaussian envelope.
struct Chirp {
  double time = 0;       ///< Of its middle, in seconds from the first sample.
  double frequency = 0;  ///< At that time, in hertz.
  double rate = 0;       ///< In hertz a second.
  double duration = 0;   ///< The envelope's standard deviation, in seconds.
  double amplitude = 0;  ///< In the signal's units.
};

}  // namespace pulvinar
