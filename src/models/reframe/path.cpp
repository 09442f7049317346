#include "models/reframe/path.h"

#include <algorithm>
#include <cmath>

namespace pulvinar::models {
namespace {

/// How far a move of one unit a second has gone that began `age` ago, after a blur in time by a
/// tent of `kEaseSeconds` each way.
double eased_ramp(double age) {
  const double near = std::max(0.0, kEaseSeconds - std::abs(age));
  return std::max(age, 0.0) + near * near * near / (6 * kEaseSeconds * kEaseSeconds);
}

Point corner_at(std::span<const Key> keys, double time, const CropGeometry& geometry) {
  const auto corner_of = [&](const Key& key) {
    return geometry.crop_around(key.centre, geometry.crop).corner;
  };
  auto key = std::ranges::upper_bound(keys, time - kEaseSeconds, {}, &Key::time);
  if (key != keys.begin()) --key;
  Point corner = corner_of(*key);
  for (; key + 1 != keys.end() && key->time < time + kEaseSeconds; ++key) {
    const Key& next = key[1];
    const auto done = static_cast<float>(
        (eased_ramp(time - key->time) - eased_ramp(time - next.time)) / (next.time - key->time));
    corner.x += done * (corner_of(next).x - corner_of(*key).x);
    corner.y += done * (corner_of(next).y - corner_of(*key).y);
  }
  return corner;
}

}  // namespace

Framing framing_at(const PathShot& shot, double time, const CropGeometry& geometry) {
  if (shot.layout == Layout::crop) return {{corner_at(shot.keys, time, geometry), geometry.crop}};
  if (shot.layout == Layout::fit) {
    const Rect& area = geometry.area;
    const Point corner{static_cast<float>(area.x), static_cast<float>(area.y)};
    return {{corner, {area.width, area.height}}, Layout::fit};
  }
  const auto crop_of = [&](const Pane& pane) {
    return geometry.crop_around(pane.centre,
                                geometry.pane_size(1.0 * pane.width * geometry.picture.width));
  };
  return {crop_of(shot.panes[0]), Layout::split, crop_of(shot.panes[1])};
}

const PathShot& shot_at(std::span<const PathShot> path, double time) {
  constexpr double kRounding = 0.00051;  // Times are written in milliseconds.
  const auto next = std::ranges::upper_bound(path, time + kRounding, {}, &PathShot::start);
  return next == path.begin() ? *next : next[-1];
}

}  // namespace pulvinar::models
