#include "models/regions/region_tracker.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "models/regions/smoothing.h"

namespace pulvinar::models {
namespace {

// Hysteresis: starting a region needs much more heat than keeping one, so regions do not flicker.
constexpr float kEdgeHeat = 0.4F;
constexpr float kKeepHeat = 0.48F;
constexpr float kStartHeat = 0.7F;

constexpr double kSecondsToConfirm = 0.15;
constexpr double kSecondsToForget = 1;
constexpr double kSecondsToCoast = 0.3;
constexpr double kBoxSeconds = 0.06;
constexpr double kVelocitySeconds = 0.3;

constexpr float kMarginCells = 3;  // Lets small, fast areas overlap their last place.
constexpr float kLeastOverlap = 0.1F;

/// Intersection over union, with a margin around both.
float overlap(const CellBox& a, const CellBox& b) {
  const auto with_margin = [](float width, float height) {
    return std::max(width + 2 * kMarginCells, 0.0F) * std::max(height + 2 * kMarginCells, 0.0F);
  };
  const float shared = with_margin(std::min(a.right, b.right) - std::max(a.left, b.left),
                                   std::min(a.bottom, b.bottom) - std::max(a.top, b.top));
  return shared / (with_margin(a.right - a.left, a.bottom - a.top) +
                   with_margin(b.right - b.left, b.bottom - b.top) - shared);
}

/// The motion that two opposite sides agree on. One side alone moves when areas join or part.
float common_motion(float a, float b) {
  return std::clamp(0.0F, std::min(a, b), std::max(a, b));
}

Rect to_pixels(const CellBox& box, Size grid, Size picture) {
  const auto pixel = [](float cell, int cells, int pixels) {
    return std::clamp(static_cast<int>(std::lround(static_cast<double>(cell) * pixels / cells)), 0,
                      pixels);
  };
  const int left = std::min(pixel(box.left, grid.width, picture.width), picture.width - 1);
  const int top = std::min(pixel(box.top, grid.height, picture.height), picture.height - 1);
  return {left, top, std::max(pixel(box.right, grid.width, picture.width) - left, 1),
          std::max(pixel(box.bottom, grid.height, picture.height) - top, 1)};
}

}  // namespace

CellBox RegionTracker::Track::expected_at(double time) const {
  const auto seconds = static_cast<float>(std::min(time - seen, kSecondsToCoast));
  const Point shift{velocity.x * seconds, velocity.y * seconds};
  return {box.left + shift.x, box.top + shift.y, box.right + shift.x, box.bottom + shift.y};
}

void RegionTracker::Track::follow(const WarmArea& area, double time) {
  const double seconds = time - seen;
  const CellBox before = std::exchange(box, expected_at(time));  // So that it does not lag.
  for (const auto side : {&CellBox::left, &CellBox::top, &CellBox::right, &CellBox::bottom}) {
    box.*side = std::lerp(box.*side, area.box.*side, catch_up(seconds, kBoxSeconds));
  }
  if (seconds > 0) {
    const float dx = common_motion(box.left - before.left, box.right - before.right);
    const float dy = common_motion(box.top - before.top, box.bottom - before.bottom);
    const float share = catch_up(seconds, kVelocitySeconds);
    velocity = {std::lerp(velocity.x, static_cast<float>(dx / seconds), share),
                std::lerp(velocity.y, static_cast<float>(dy / seconds), share)};
  }
  score = area.peak;
  seen = time;
  visible = true;
}

std::vector<WarmArea> RegionTracker::match(const std::vector<WarmArea>& areas, double time) {
  struct Pairing {
    float merit;
    Track* track;
    std::size_t area;
  };
  std::vector<Pairing> pairings;
  for (Track& track : tracks_) {
    // Reported, visible tracks get priority over new and lost ones.
    const float priority = (track.id != 0 ? 2.0F : 1.0F) * (track.visible ? 2.0F : 1.0F);
    for (std::size_t i = 0; i < areas.size(); ++i) {
      const float fit = overlap(track.expected_at(time), areas[i].box);
      if (fit >= kLeastOverlap) pairings.push_back({fit * priority, &track, i});
    }
    track.visible = false;
  }
  std::ranges::stable_sort(pairings, std::greater(), &Pairing::merit);

  std::vector<bool> taken(areas.size());
  for (const Pairing& pairing : pairings) {
    if (pairing.track->visible || taken[pairing.area]) continue;
    pairing.track->follow(areas[pairing.area], time);
    taken[pairing.area] = true;
  }
  std::vector<WarmArea> others;
  for (std::size_t i = 0; i < areas.size(); ++i) {
    if (!taken[i]) others.push_back(areas[i]);
  }
  return others;
}

std::vector<Region> RegionTracker::report(Size grid, double time) {
  std::ranges::stable_sort(tracks_, std::greater(), &Track::score);
  std::vector<Region> regions;
  for (Track& track : tracks_) {
    if (!track.visible || regions.size() == kMostRegions) continue;
    // A shot's first frame may be its only one, so its regions are reported without confirmation.
    const bool confirmed = !in_shot_ || time - track.born >= kSecondsToConfirm;
    if (track.id == 0 && confirmed && track.score >= kStartHeat) track.id = ++last_id_;
    if (track.id == 0) continue;
    const Point velocity{track.velocity.x * picture_.width / grid.width,
                         track.velocity.y * picture_.height / grid.height};
    regions.push_back({.id = track.id,
                       .box = to_pixels(track.box, grid, picture_),
                       .score = track.score,
                       .velocity = velocity});
  }
  return regions;
}

std::vector<Region> RegionTracker::update(const Grid& heat, double time, bool cut) {
  if (cut) in_shot_ = false;
  std::erase_if(tracks_, [&](const Track& track) {
    return cut || (!track.visible && (track.id == 0 || time - track.seen > kSecondsToForget));
  });
  std::vector<WarmArea> areas = find_warm_areas(heat, kEdgeHeat);
  std::erase_if(areas, [](const WarmArea& area) { return area.peak < kKeepHeat; });
  for (const WarmArea& area : match(areas, time)) {
    if (area.peak >= kStartHeat) tracks_.push_back({0, area.box, {}, area.peak, time, time});
  }
  std::vector<Region> regions = report(heat.size, time);
  in_shot_ = true;
  return regions;
}

}  // namespace pulvinar::models
