#include "stream/sinks/record_format.h"

namespace pulvinar::stream {

RecordFormat::RecordFormat(std::optional<Pathway> pathway) : pathway_(pathway) {
  if (pathway) reads_ = {kCut, summary_slot(*pathway), kRegions};
}

void RecordFormat::add_crop() {
  has_crop_ = true;
  reads_.push_back(kFraming);
}

void RecordFormat::add_objects() {
  has_objects_ = true;
  reads_.push_back(kObjects);
}

void RecordFormat::add(const std::string& key, std::optional<JsonSlot> findings) {
  operators_.emplace_back(key, findings);
  if (findings) reads_.push_back(*findings);
}

RecordFormat RecordFormat::for_live(const std::string& name) const {
  RecordFormat live = *this;
  live.live_name_ = name;
  return live;
}

std::chrono::system_clock::time_point wall_clock_time(const FrameContext& frame) {
  const media::Frame& decoded = frame.decoded;
  return std::chrono::system_clock::now() - (Clock::now() - decoded.arrival) - decoded.held_back;
}

Record RecordFormat::record_of(const FrameContext& frame) const {
  Record record{.stream = frame.stream,
                .frame = frame.number,
                .time = frame.stated_time,
                .size = frame.size,
                .saliency = pathway_.has_value()};
  if (pathway_) {
    record.cut = frame.get(kCut);
    record.peak = frame.get(summary_slot(*pathway_)).peak;
    record.regions = frame.get(kRegions);
  }
  if (has_objects_) record.objects = frame.get(kObjects);
  if (live_name_) record.live = {*live_name_, wall_clock_time(frame)};
  if (has_crop_) record.framing = frame.get(kFraming);
  if (operators_.empty()) return record;
  JsonWriter json(record.stages);
  json.begin_object();
  for (const auto& [key, findings] : operators_) {
    if (findings) json.member(key, RawJson{frame.get(*findings)});
  }
  json.end_object();
  return record;
}

}  // namespace pulvinar::stream
