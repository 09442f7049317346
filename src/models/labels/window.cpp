#include "models/labels/window.h"

#include <algorithm>
#include <cmath>

namespace pulvinar::models {
namespace {

// Saliency concentrates in the middle of an object, and lags one that moves.
constexpr double kWindowOverBox = 1.3;
constexpr double kWindowOverObject = 1.1;
constexpr double kLeadSeconds = 0.15;

Rect square_around(Rect box, double enlargement, Point velocity, Size picture, Ratio pixel_aspect) {
  const double aspect = pixel_aspect.value();
  const double wanted = enlargement * std::max<double>(box.width * aspect, box.height);
  const double side = std::min({wanted, picture.width * aspect, 1.0 * picture.height});
  const int width = std::clamp(static_cast<int>(std::lround(side / aspect)), 1, picture.width);
  const int height = std::clamp(static_cast<int>(std::lround(side)), 1, picture.height);
  const auto start = [](int first, int length, float speed, int window, int limit) {
    const double centred = first + (length - window) / 2.0 + speed * kLeadSeconds;
    return static_cast<int>(std::lround(std::clamp<double>(centred, 0, limit - window)));
  };
  return {start(box.x, box.width, velocity.x, width, picture.width),
          start(box.y, box.height, velocity.y, height, picture.height), width, height};
}

}  // namespace

Rect window_around(Rect box, Size picture, Ratio pixel_aspect) {
  return square_around(box, kWindowOverObject, {}, picture, pixel_aspect);
}

Rect window_around(const Region& region, Size picture, Ratio pixel_aspect) {
  if (!region.detected_as.empty()) return window_around(region.box, picture, pixel_aspect);
  return square_around(region.box, kWindowOverBox, region.velocity, picture, pixel_aspect);
}

}  // namespace pulvinar::models
