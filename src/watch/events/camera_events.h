#pragma once

#include <map>
#include <string>
#include <vector>

#include "options/settings.h"
#include "stream/engine/sink.h"
#include "stream/stages/slots.h"
#include "watch/events/event_writer.h"
#include "watch/footage/recorder.h"

namespace pulvinar::watch {

/// Finds one camera's events, and chooses their snapshots and clips. It outlasts the camera's
/// streams, one at a time, so that ids and counts go on.
class CameraEvents {
 public:
  /// Ids go on from `last_id`, or from the store's if that is greater. `recorder` must outlive
  /// this.
  CameraEvents(const std::string& camera, int stream, const options::Settings& settings,
               const EventOutputs& outputs, Recorder& recorder, std::int64_t last_id);

  /// `host` holds the snapshots of frames that are on a GPU.
  stream::SinkDescriptor sink(stream::RegionSlot things, const stream::LogicalDevice& host);

  /// Ends the events that are going on, as their stream has.
  void finish();

  /// Not while its stream runs.
  [[nodiscard]] std::int64_t last_id() const { return detector_.last_id(); }

 private:
  struct OpenEvent {
    EventReport start;
    double shown_area = 0;  ///< Of the regions in its snapshot.
    double shown_at = 0;
  };

  void update(const stream::FrameContext& frame, const stream::LogicalDevice& host);
  EventReport report_of(const models::Event& event);
  [[nodiscard]] std::vector<models::Region> regions_of(const models::Event& event,
                                                       const stream::FrameContext& frame) const;
  std::vector<SnapshotRequest> better_snapshots(const stream::FrameContext& frame);

  std::string camera_;
  std::vector<models::Shape> zones_;
  stream::RegionSlot things_ = stream::kRegions;
  Store* store_;
  Recorder& recorder_;
  models::EventDetector detector_;
  std::map<std::int64_t, OpenEvent> open_;  ///< By id, if there is a store.
  EventWriter writer_;
};

}  // namespace pulvinar::watch
