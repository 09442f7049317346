#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "models/events/observed_time.h"
#include "models/events/shapes.h"
#include "models/regions/region.h"

namespace pulvinar::models {

struct EventSettings {
  std::vector<Shape> zones{};
  std::vector<Shape> lines{};
  double delay = 0.2;        ///< Seconds for which a place must be occupied, for an event to start.
  double gap = 1;            ///< Seconds for which it must be quiet, for that to end.
  std::int64_t last_id = 0;  ///< Of the events before these.
};

/// When a frame was seen.
struct Moment {
  double time = 0;
  std::optional<std::chrono::system_clock::time_point> utc{};  ///< If its stream is live.
};

struct Event {
  enum class Kind { start, end, cross };

  Kind kind = Kind::start;
  std::int64_t id = 0;  ///< From 1. An end has that of its start.
  Moment at;
  std::string place{};  ///< The zone or the line; empty for the whole picture.
  std::set<std::string> labels{};

  double duration = 0;  ///< Of an end.

  // Of a crossing. The sides are those of one who looks along the line.
  std::int64_t region = 0;
  bool to_right = false;
  std::int64_t right_count = 0;
  std::int64_t left_count = 0;
};

/// A region stands at the middle of its box's lower edge. A zone without points is the whole
/// picture.
bool stands_in(const Region& region, const Shape& zone, Size picture);

/// Finds one stream's events in its regions.
class EventDetector {
 public:
  explicit EventDetector(EventSettings settings);

  /// For each frame in turn.
  std::vector<Event> update(const Moment& now, Size picture, std::span<const Region> regions);

  /// Ends the events that are still going on. Ids and counts go on if another stream follows.
  std::vector<Event> finish();

  [[nodiscard]] std::int64_t last_id() const { return last_id_; }

 private:
  /// The whole picture, or a zone.
  struct Area {
    Shape zone;  ///< Without points for the whole picture.
    std::optional<Moment> since{};
    Moment latest{};  ///< When it was last occupied.
    double latest_observed = 0;
    std::set<std::string> labels{};
    std::int64_t event = 0;  ///< 0 until it has started.
  };

  /// Where a region last stood clear of a line.
  struct Position {
    Point point;
    double seen = 0;
  };

  struct Line {
    Shape shape;
    std::map<std::int64_t, Position> positions{};
    std::int64_t right_count = 0;
    std::int64_t left_count = 0;
  };

  void update_area(Area& area, const Moment& now, Size picture, std::span<const Region> regions);
  void close(Area& area);
  void update_line(Line& line, const Moment& now, const Region& region, Point point);

  ObservedTime clock_;
  double observed_ = 0;  ///< Of the frame at hand.
  double delay_;
  double gap_;
  std::vector<Area> areas_;
  std::vector<Line> lines_;
  std::int64_t last_id_;
  std::vector<Event> found_;
};

}  // namespace pulvinar::models
