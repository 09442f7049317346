#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "stream/sinks/mqtt_publisher.h"
#include "watch/events/snapshot.h"
#include "watch/storage/line_log.h"
#include "watch/storage/store.h"
#include "watch/storage/worker.h"

namespace pulvinar::watch {

using Publishers = std::vector<std::shared_ptr<stream::MqttPublisher>>;

/// Where one camera's events go. Each may be left out.
struct EventOutputs {
  Store* store = nullptr;
  std::shared_ptr<LineLog> log{};
  Publishers publishers{};
};

/// An event, with the paths of its snapshot and its clip. Those are empty for none.
struct EventReport {
  models::Event event;
  std::filesystem::path snapshot{};
  std::filesystem::path clip{};
};

/// The use of a frame as an event's snapshot.
struct SnapshotRequest {
  std::int64_t event;
  std::filesystem::path path;
  std::vector<models::Region> regions;
};

/// Stores and sends one camera's events, on a thread of its own. Whoever hears of an event finds
/// its row and its snapshot there already. Destruction waits for them all.
class EventWriter {
 public:
  EventWriter(std::string camera, int stream, EventOutputs outputs);

  /// What one frame has brought. Without `snapshot`, there are no requests.
  void write(std::vector<EventReport> reports, std::optional<Snapshot> snapshot,
             std::vector<SnapshotRequest> requests);

  /// False while the disk is behind, since each picture that waits takes memory.
  [[nodiscard]] bool takes_snapshots() const;

 private:
  void save(Store& store, const Snapshot& snapshot, std::span<const SnapshotRequest> requests);
  void send(const EventReport& report) const;

  std::string camera_;
  int stream_;
  EventOutputs outputs_;
  Worker worker_;
};

}  // namespace pulvinar::watch
