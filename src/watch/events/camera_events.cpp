#include "watch/events/camera_events.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "stream/sinks/sinks.h"

namespace pulvinar::watch {
namespace {

using EventKind = models::Event::Kind;

models::EventSettings rules_for(const std::string& camera, const options::Settings& settings,
                                Store* store, std::int64_t last_id) {
  models::EventSettings rules = settings.event_settings();
  if (store != nullptr)
    store->outage.attempt([&] { rules.last_id = store->events.last_id(camera); });
  rules.last_id = std::max(rules.last_id, last_id);
  return rules;
}

/// How much a snapshot shows of them. One that the picture's edge cuts off counts for less.
double visible_area(std::span<const models::Region> regions, Size picture) {
  constexpr double kCutOffWeight = 0.25;
  double area = 0;
  for (const models::Region& region : regions) {
    const auto [x, y, width, height] = region.box;
    const bool is_whole =
        x > 0 && y > 0 && x + width < picture.width && y + height < picture.height;
    area += (is_whole ? 1 : kCutOffWeight) * width * height;
  }
  return area;
}

}  // namespace

CameraEvents::CameraEvents(const std::string& camera, int stream, const options::Settings& settings,
                           const EventOutputs& outputs, Recorder& recorder, std::int64_t last_id)
    : camera_(camera),
      zones_(settings.zones),
      store_(outputs.store),
      recorder_(recorder),
      detector_(rules_for(camera, settings, outputs.store, last_id)),
      writer_(camera, stream, outputs) {}

stream::SinkDescriptor CameraEvents::sink(stream::RegionSlot things,
                                          const stream::LogicalDevice& host) {
  things_ = things;
  stream::Slots reads{things};
  if (store_ != nullptr) reads.push_back(stream::kPicture);
  const auto open = [this, &host](const stream::SourceInfo& /*source*/) {
    return stream::function_sink(
        [this, &host](const stream::FrameContext& frame) { update(frame, host); });
  };
  const auto gpu_bytes = [pictures = store_ != nullptr ? 2 : 0](const auto& format) {
    return pictures * stream::picture_bytes(format.picture);
  };
  return {.name = "events", .reads = reads, .gpu_bytes = gpu_bytes, .open = open};
}

void CameraEvents::update(const stream::FrameContext& frame, const stream::LogicalDevice& host) {
  const models::Moment now{frame.time(), stream::wall_clock_time(frame)};
  std::vector<EventReport> reports;
  for (const models::Event& event : detector_.update(now, frame.size, frame.get(things_))) {
    reports.push_back(report_of(event));
  }

  std::vector<SnapshotRequest> requests;
  if (store_ != nullptr && writer_.takes_snapshots()) {
    requests = better_snapshots(frame);
    for (const auto& [event, snapshot, clip] : reports) {
      if (event.kind != EventKind::cross) continue;
      requests.push_back({event.id, snapshot, regions_of(event, frame)});
    }
  }
  if (reports.empty() && requests.empty()) return;
  std::optional<Snapshot> snapshot;
  if (!requests.empty()) snapshot.emplace(frame, host);
  writer_.write(std::move(reports), std::move(snapshot), std::move(requests));
}

void CameraEvents::finish() {
  std::vector<EventReport> reports;
  for (const models::Event& event : detector_.finish()) reports.push_back(report_of(event));
  writer_.write(std::move(reports), std::nullopt, {});
}

EventReport CameraEvents::report_of(const models::Event& event) {
  if (store_ == nullptr) return {event};
  if (event.kind == EventKind::end) {
    const EventReport start = open_.extract(event.id).mapped().start;
    recorder_.release_clip(start.clip);
    return {event, start.snapshot, start.clip};
  }
  const std::filesystem::path& folder = store_->events.folder();
  const UtcClock::time_point time = event.at.utc.value();
  EventReport report{event,
                     folder / store_file_name(camera_, time, fmt::format("-{}.jpg", event.id)),
                     recorder_.hold_clip(folder, time)};
  if (event.kind == EventKind::start) {
    open_.emplace(event.id, OpenEvent{report});
  } else {
    recorder_.release_clip(report.clip);
  }
  return report;
}

std::vector<models::Region> CameraEvents::regions_of(const models::Event& event,
                                                     const stream::FrameContext& frame) const {
  const auto zone = std::ranges::find(zones_, event.place, &models::Shape::name);
  std::vector<models::Region> regions = frame.get(things_);
  std::erase_if(regions, [&](const models::Region& region) {
    if (event.kind == EventKind::cross) return region.id != event.region;
    return zone != zones_.end() && !models::stands_in(region, *zone, frame.size);
  });
  return regions;
}

/// An event starts as a thing begins to come into view, so a later frame shows more of it.
std::vector<SnapshotRequest> CameraEvents::better_snapshots(const stream::FrameContext& frame) {
  constexpr double kLeastGrowth = 1.3;
  constexpr double kLeastSeconds = 0.5;
  std::vector<SnapshotRequest> requests;
  for (auto& [id, open] : open_) {
    if (open.shown_area > 0 && frame.time() < open.shown_at + kLeastSeconds) continue;
    std::vector<models::Region> regions = regions_of(open.start.event, frame);
    const double area = visible_area(regions, frame.size);
    if (area <= kLeastGrowth * open.shown_area) continue;
    open.shown_area = area;
    open.shown_at = frame.time();
    requests.push_back({id, open.start.snapshot, std::move(regions)});
  }
  return requests;
}

}  // namespace pulvinar::watch
