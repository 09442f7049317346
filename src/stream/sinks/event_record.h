#pragma once

#include <string>

#include "models/events/event_detector.h"

namespace pulvinar::stream {

/// Rises when a field changes its meaning or goes away.
inline constexpr int kEventSchema = 1;

/// The paths of what was saved of an event; empty for none.
struct EventMedia {
  std::string snapshot{};
  std::string clip{};
};

/// One line of JSON, without a line feed.
std::string event_json(const models::Event& event, int stream, const std::string& name,
                       const EventMedia& media = {});

}  // namespace pulvinar::stream
