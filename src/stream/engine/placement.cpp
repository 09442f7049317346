#include "stream/engine/placement.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/text.h"

namespace pulvinar::stream {

using Affinity = StageDescriptor::Affinity;

std::string Placement::describe() const {
  std::vector<std::string> parts;
  parts.reserve(spread.size());
  for (const auto& [stage, device] : spread) parts.push_back(stage + " on " + device->label);
  return parts.empty() ? home->label : joined(parts, ", ");
}

Placement spread_stages(std::span<const StageDescriptor> stages, const DeviceList& devices) {
  std::vector<const StageDescriptor*> choosers;
  for (const StageDescriptor& stage : stages) {
    if (stage.affinity == Affinity::spread) choosers.push_back(&stage);
  }
  std::ranges::stable_sort(choosers, std::ranges::greater{}, &StageDescriptor::priority);
  DeviceList idle = devices;
  std::ranges::stable_sort(idle, std::ranges::greater{}, &LogicalDevice::is_gpu);
  if (choosers.empty()) return {idle.front()};

  std::map<std::string, const LogicalDevice*> chosen;
  const auto take = [&](const StageDescriptor* stage, const DeviceList& from, bool by_pin) {
    const auto found = std::ranges::find_if(from, [&](const LogicalDevice* each) {
      return !by_pin || stage->pin == each->device->id();
    });
    if (found == from.end() || !chosen.try_emplace(stage->name, *found).second) return;
    std::erase(idle, chosen[stage->name]);
  };
  for (const StageDescriptor* stage : choosers) {
    take(stage, idle, true);
    take(stage, devices, true);
  }
  for (const StageDescriptor* stage : choosers) take(stage, idle, false);

  const auto first = std::ranges::find_if(
      choosers, [&](const StageDescriptor* stage) { return chosen.contains(stage->name); });
  Placement placement{chosen[(*first)->name]};
  bool all_at_home = true;
  for (const StageDescriptor& stage : stages) {
    if (stage.affinity != Affinity::spread) continue;
    const auto own = chosen.find(chosen.contains(stage.name) ? stage.name : stage.beside);
    placement.spread.emplace_back(stage.name, own == chosen.end() ? placement.home : own->second);
    all_at_home &= placement.spread.back().second == placement.home;
  }
  if (all_at_home) placement.spread.clear();
  return placement;
}

DeviceList place_stages(std::span<const StageDescriptor> stages, const Placement& placement,
                        const DevicePool& pool) {
  const DeviceList working = pool.working();
  std::map<std::string, std::size_t> turns;
  const auto place = [&](const StageDescriptor& stage) {
    if (stage.affinity == Affinity::spread) {
      for (const auto& [name, device] : placement.spread) {
        if (name == stage.name) return device;
      }
      return placement.home;
    }
    // Stages with one pin take turns among the logical devices of that hardware.
    DeviceList pinned = working;
    std::erase_if(pinned,
                  [&](const LogicalDevice* each) { return each->device->id() != stage.pin; });
    if (!pinned.empty()) return pinned[turns[to_string(*stage.pin)]++ % pinned.size()];
    if (stage.affinity == Affinity::host) return &pool.host();
    return stage.affinity == Affinity::picture ? placement.pictures : placement.home;
  };
  DeviceList devices;
  for (const StageDescriptor& stage : stages) devices.push_back(place(stage));
  return devices;
}

}  // namespace pulvinar::stream
