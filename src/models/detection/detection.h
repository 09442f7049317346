#pragma once

#include <array>
#include <vector>

#include "models/detection/box.h"

namespace pulvinar::models {

/// The mean Y', Cb and Cr of six bands down the middle of a box, which tell neighbours apart.
using BandColors = std::array<float, 18>;

struct Detection {
  Box box;
  int label = 0;         ///< Its index among the detector's classes.
  float confidence = 0;  ///< From 0 to 1.
  BandColors colors{};
};

/// One input of a detector, and what it found there. Boxes are in the picture's pixels.
struct Look {
  Rect window;
  float scale = 1;  ///< The input's pixels for each of the picture's.
  std::vector<Detection> detections{};
};

/// Roughly the chance that a detector finds a thing of this box, when it is scaled so.
inline float legibility(const Box& box, float scale) {
  constexpr float kHalfFoundArea = 16 * 16;
  const float area = box.area() * scale * scale;
  return area / (area + kHalfFoundArea);
}

}  // namespace pulvinar::models
