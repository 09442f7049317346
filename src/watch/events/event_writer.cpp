#include "watch/events/event_writer.h"

#include <utility>

#include "core/atomic_file.h"
#include "stream/sinks/event_record.h"

namespace pulvinar::watch {

EventWriter::EventWriter(std::string camera, int stream, EventOutputs outputs)
    : camera_(std::move(camera)), stream_(stream), outputs_(std::move(outputs)) {}

bool EventWriter::takes_snapshots() const {
  constexpr std::size_t kMostWaiting = 8;
  return worker_.backlog() < kMostWaiting;
}

void EventWriter::write(std::vector<EventReport> reports, std::optional<Snapshot> snapshot,
                        std::vector<SnapshotRequest> requests) {
  worker_.post([this, reports = std::move(reports), snapshot = std::move(snapshot),
                requests = std::move(requests)] {
    if (Store* store = outputs_.store) {
      for (const EventReport& report : reports) {
        store->outage.attempt([&] { store->events.add(camera_, report.event, report.clip); });
      }
      if (snapshot) store->outage.attempt([&] { save(*store, *snapshot, requests); });
    }
    for (const EventReport& report : reports) send(report);
  });
}

void EventWriter::save(Store& store, const Snapshot& snapshot,
                       std::span<const SnapshotRequest> requests) {
  const std::string jpeg = snapshot.jpeg();
  for (const auto& [event, path, regions] : requests) {
    const Archive::Entry entry(*store.archive, path, camera_);
    AtomicFile file(path, true);
    file.write(jpeg);
    file.commit();
    store.events.set_snapshot(camera_, event, path, snapshot.locate(regions));
  }
}

void EventWriter::send(const EventReport& report) const {
  std::error_code missing;
  const bool has_snapshot = std::filesystem::exists(report.snapshot, missing);
  const std::string json = stream::event_json(report.event, stream_, camera_,
                                              {has_snapshot ? report.snapshot : "", report.clip});
  for (const auto& publisher : outputs_.publishers) publisher->publish(camera_, json);
  if (outputs_.log) outputs_.log->write(json + '\n');
}

}  // namespace pulvinar::watch
