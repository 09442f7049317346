#include "stream/engine/schedule.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <stdexcept>
#include <tuple>
#include <utility>

namespace pulvinar::stream {
namespace {

using Thread = StageDescriptor::Thread;

Slots inputs_of(const StageDescriptor& stage) {
  Slots inputs = stage.reads;
  inputs.insert(inputs.end(), stage.reads_in_place.begin(), stage.reads_in_place.end());
  return inputs;
}

Phase earliest_phase(const StageDescriptor& stage) {
  if (stage.future) return Phase::delayed;
  if (stage.ordered || stage.deferred) return Phase::ordered;
  return stage.thread == Thread::source ? Phase::source : Phase::parallel;
}

/// A stage that blocks is alone, so that it holds up no other.
bool batch_together(const StageDescriptor& a, const StageDescriptor& b) {
  const auto batching = [](const StageDescriptor& stage) {
    return std::tuple(stage.extent, stage.mixes_streams, stage.batch_limit);
  };
  return batching(a) == batching(b) && a.thread != Thread::own && b.thread != Thread::own;
}

}  // namespace

void Section::trim(FrameContext& frame, Demand wanted) const {
  frame.keep_only([&](const SlotId& slot) {
    const auto found = kept.find(slot);
    return found != kept.end() && (found->second & wanted) != 0;
  });
}

Schedule::Schedule(Graph graph) : graph_(std::move(graph)) {
  divide(drop_unread_stages());
  derive_demand();
}

std::map<SlotId, Demand> Schedule::read_by_sinks() const {
  std::map<SlotId, Demand> read;
  for (std::size_t sink = 0; sink < graph_.sinks.size(); ++sink) {
    for (const SlotId& slot : graph_.sinks[sink].reads) read[slot] |= demand_of_sink(sink);
  }
  return read;
}

std::vector<Demand> Schedule::drop_unread_stages() {
  std::map<SlotId, Demand> read = read_by_sinks();
  std::vector<StageDescriptor>& stages = graph_.stages;
  std::vector<Demand> demands;
  for (auto stage = stages.end(); stage != stages.begin();) {
    Demand demand = (--stage)->always ? kAllFrames : 0;
    for (const SlotId& slot : stage->writes) {
      demand |= read[slot];
      read.erase(slot);
    }
    if (demand == 0) {
      stage = stages.erase(stage);
      continue;
    }
    if (stage->past > 0 || stage->ordered || (demand & kAllFrames) != 0) demand = kAllFrames;
    for (const SlotId& slot : inputs_of(*stage)) read[slot] |= demand;
    demands.insert(demands.begin(), demand);
  }
  read.erase(kPicture);
  read.erase(kUpcoming);
  if (read.empty()) return demands;
  throw std::logic_error(fmt::format("no earlier stage writes '{}'", read.begin()->first.name));
}

// A stage runs as early as its inputs allow.
void Schedule::divide(const std::vector<Demand>& demands) {
  std::vector<StageDescriptor> listed = std::exchange(graph_.stages, {});
  std::map<SlotId, Phase> written;
  std::multimap<Phase, std::size_t> order;
  for (std::size_t index = 0; index < listed.size(); ++index) {
    Phase phase = earliest_phase(listed[index]);
    for (const SlotId& slot : inputs_of(listed[index])) phase = std::max(phase, written[slot]);
    for (const SlotId& slot : listed[index].writes) written[slot] = phase;
    order.emplace(phase, index);
  }
  sections_.emplace_back();
  for (const auto& [phase, index] : order) {
    const Section& last = sections_.back();
    const bool joins =
        phase == Phase::source || (phase == last.phase && demands[index] == last.demand &&
                                   batch_together(graph_.stages.back(), listed[index]));
    if (!joins) sections_.push_back({phase, static_cast<int>(graph_.stages.size()), 0, 0, {}});
    sections_.back().demand |= demands[index];
    ++sections_.back().count;
    graph_.stages.push_back(std::move(listed[index]));
  }
}

void Schedule::derive_demand() {
  std::map<SlotId, Demand> live = read_by_sinks();
  // If a device fails, these are handed on to the frames that are read again.
  for (const StageDescriptor& stage : graph_.stages) {
    if (!stage.ordered) continue;
    for (const SlotId& slot : stage.writes) live[slot] |= kAllFrames;
  }
  for (Section& section : std::views::reverse(sections_)) {
    section.kept = live;
    const auto own = stages().subspan(section.first, section.count);
    for (const StageDescriptor& stage : own) {
      if (stage.past > 0 && section.phase <= Phase::parallel) section.demand |= kHistory;
      for (const SlotId& slot : stage.writes) section.demand |= live[slot];
    }
    for (const StageDescriptor& stage : own) {
      for (const SlotId& slot : inputs_of(stage)) live[slot] |= section.demand;
    }
  }
}

int Schedule::overlap() const {
  int frames = 0;
  for (const StageDescriptor& stage : stages()) frames = std::max(frames, stage.past);
  return frames;
}

bool Schedule::keeps(const SlotId& slot, Phase phase) const {
  const auto& kept = (std::ranges::upper_bound(sections_, phase, {}, &Section::phase) - 1)->kept;
  const auto found = kept.find(slot);
  return found != kept.end() && (found->second & kAllFrames) != 0;
}

std::vector<const StageDescriptor*> Schedule::large_outputs_after(Phase phase) const {
  std::vector<const StageDescriptor*> found;
  const auto is_kept = [&](const SlotId& slot) { return keeps(slot, phase); };
  for (const Section& section : sections_) {
    if (section.phase > phase) break;
    for (const StageDescriptor& stage : stages().subspan(section.first, section.count)) {
      if (stage.output_bytes && std::ranges::any_of(stage.writes, is_kept)) found.push_back(&stage);
    }
  }
  return found;
}

std::size_t Schedule::bytes_after(Phase phase, const StreamFormat& format) const {
  constexpr std::size_t kSmallFindings = 16 << 10;
  std::size_t bytes = kSmallFindings + format.deep_bytes() +
                      (keeps(kPicture, phase) ? picture_bytes(format.picture) : 0);
  for (const auto* stage : large_outputs_after(phase)) bytes += stage->output_bytes(format);
  return bytes;
}

bool Schedule::keeps_only_findings(Phase phase) const {
  return !keeps(kPicture, phase) && large_outputs_after(phase).empty();
}

bool Schedule::only_samples_color() const {
  return !read_by_sinks().contains(kPicture) &&
         std::ranges::all_of(stages(), [](const StageDescriptor& stage) {
           return stage.samples_color ||
                  std::ranges::count(inputs_of(stage), SlotId{kPicture}) == 0;
         });
}

Demand Schedule::demand_of_sink(std::size_t sink) const {
  return graph_.sinks[sink].wants_frame ? kAllFrames << (sink + 1) : kAllFrames;
}

Demand Schedule::poll_demand() const {
  Demand demand = kHistory | kAllFrames;
  for (std::size_t sink = 0; sink < graph_.sinks.size(); ++sink) {
    const auto& wants = graph_.sinks[sink].wants_frame;
    if (wants && wants()) demand |= demand_of_sink(sink);
  }
  return demand;
}

}  // namespace pulvinar::stream
