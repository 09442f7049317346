#include "models/events/event_detector.h"

#include <cmath>
#include <utility>

namespace pulvinar::models {
namespace {

constexpr double kTimeRounding = 1e-6;

/// Half a pixel up, so that a thing at the picture's lower edge is in a zone that reaches there.
Point foot_of(const Region& region, Size picture) {
  const Rect& box = region.box;
  return {static_cast<float>((box.x + box.width / 2.0) / picture.width),
          static_cast<float>((box.y + box.height - 0.5) / picture.height)};
}

void add_labels(std::set<std::string>& labels, const Region& region) {
  labels.insert({region.detected_as, region.label});
  labels.erase("");
}

}  // namespace

bool stands_in(const Region& region, const Shape& zone, Size picture) {
  return zone.points.empty() || contains(zone, foot_of(region, picture));
}

EventDetector::EventDetector(EventSettings settings)
    : delay_(settings.delay), gap_(settings.gap), areas_(1), last_id_(settings.last_id) {
  for (Shape& zone : settings.zones) areas_.push_back({std::move(zone)});
  for (Shape& line : settings.lines) lines_.push_back({std::move(line)});
}

std::vector<Event> EventDetector::update(const Moment& now, Size picture,
                                         std::span<const Region> regions) {
  constexpr double kRememberedSeconds = 10;  // Longer than a tracker keeps a hidden thing's id.
  observed_ = clock_.at(now.time);
  for (Area& area : areas_) update_area(area, now, picture, regions);
  for (Line& line : lines_) {
    for (const Region& region : regions) update_line(line, now, region, foot_of(region, picture));
    std::erase_if(line.positions, [&](const auto& entry) {
      return now.time - entry.second.seen > kRememberedSeconds;
    });
  }
  return std::exchange(found_, {});
}

std::vector<Event> EventDetector::finish() {
  for (Area& area : areas_) close(area);
  for (Line& line : lines_) line.positions.clear();
  return std::exchange(found_, {});
}

void EventDetector::update_area(Area& area, const Moment& now, Size picture,
                                std::span<const Region> regions) {
  bool occupied = false;
  for (const Region& region : regions) {
    if (!stands_in(region, area.zone, picture)) continue;
    occupied = true;
    add_labels(area.labels, region);
  }
  if (!occupied) {
    if (area.event == 0 || observed_ - area.latest_observed > gap_ - kTimeRounding) close(area);
    return;
  }
  area.latest = now;
  area.latest_observed = observed_;
  if (!area.since) area.since = now;
  if (area.event != 0 || now.time - area.since->time < delay_ - kTimeRounding) return;
  area.event = ++last_id_;
  found_.push_back({Event::Kind::start, area.event, *area.since, area.zone.name, area.labels});
}

void EventDetector::close(Area& area) {
  if (area.since && area.event != 0) {
    found_.push_back({Event::Kind::end, area.event, area.latest, area.zone.name, area.labels,
                      area.latest.time - area.since->time});
  }
  area.since.reset();
  area.labels.clear();
  area.event = 0;
}

void EventDetector::update_line(Line& line, const Moment& now, const Region& region, Point point) {
  constexpr float kMargin = 0.02F;  // The box of a thing that stands on the line jitters.
  const Point first = line.shape.points.front();
  const Point second = line.shape.points.back();
  const float distance = distance_to_right(first, second, point);
  const auto known = line.positions.find(region.id);
  if (known != line.positions.end()) known->second.seen = now.time;
  if (std::abs(distance) < kMargin) return;
  const Point before = known != line.positions.end() ? known->second.point : point;
  line.positions[region.id] = {point, now.time};

  const bool to_right = distance > 0;
  if ((distance_to_right(first, second, before) > 0) == to_right) return;
  const bool passed_an_end =
      distance_to_right(before, point, first) * distance_to_right(before, point, second) > 0;
  if (passed_an_end) return;
  ++(to_right ? line.right_count : line.left_count);
  Event& event = found_.emplace_back(Event{.kind = Event::Kind::cross,
                                           .id = ++last_id_,
                                           .at = now,
                                           .place = line.shape.name,
                                           .region = region.id,
                                           .to_right = to_right,
                                           .right_count = line.right_count,
                                           .left_count = line.left_count});
  add_labels(event.labels, region);
}

}  // namespace pulvinar::models
