#include "stream/placement/rig.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "core/error.h"
#include "core/log.h"
#include "devices/cpu/cpu_device.h"
#include "stream/labels/namer.h"

namespace pulvinar::stream {
namespace {

/// Needs no memory of the device, so one that has only run out of it passes.
void probe(devices::Device& device) {
  const auto queue = device.make_queue();
  queue->record()->wait();
  queue->finish();
}

}  // namespace

Rig::Rig(std::span<const std::shared_ptr<devices::Device>> devices, const Needs& needs,
         Observers observers)
    : needs_(needs), observers_(observers), host_{devices::make_cpu_device(), "host"} {
  std::map<std::string, int> seen;
  for (const auto& device : devices) {
    const std::string id = to_string(device->id());
    const int copy = ++seen[id];
    units_.push_back({device, copy == 1 ? id : fmt::format("{}#{}", id, copy)});
  }
  for (const Unit& unit : units_) working_.push_back(&unit);
  if (needs.recogniser) namer_ = std::make_unique<Namer>(*this, observers);
}

Rig::~Rig() = default;

Units Rig::working_units() const {
  const std::scoped_lock lock(health_mutex_);
  return working_;
}

const Unit& Rig::unit_of(const devices::Device* device) const {
  const auto found =
      std::ranges::find(units_, device, [](const Unit& unit) { return unit.device.get(); });
  return found == units_.end() ? host_ : *found;
}

std::string Rig::describe() const {
  std::string text;
  for (auto unit = units_.begin(); unit != units_.end(); ++unit) {
    const std::string name = unit->device->name();
    const bool last = unit + 1 == units_.end();
    text += unit->label;
    if (last || unit[1].device->name() != name) text += fmt::format(" ({})", name);
    if (!last) text += ", ";
  }
  return text;
}

void Rig::measure_speeds() {
  std::map<std::string, Units> kinds;
  for (const Unit& unit : units_) kinds[unit.device->name()].push_back(&unit);
  if (kinds.size() < 2) return;
  try {
    std::map<std::string, double> speeds;
    for (const auto& [name, units] : kinds) {
      const auto sample = analyser(Site::on(*units.front()), {320, 180});
      const int frames = 2 * sample->capacity();
      sample->rehearse(frames);  // The first time fills the pools.
      speeds[name] = 1 / sample->rehearse(frames);
      log::debug("{} analyses {:.0f} frames a second", name, speeds[name]);
    }
    for (const Unit& unit : units_) balancer_.set_speed(unit, speeds[unit.device->name()]);
  } catch (const DeviceError& error) {
    log::warning("taking the devices as equally fast, since one cannot be timed: {}", error.what());
    retire_broken_units();
  }
}

std::shared_ptr<Analyser> Rig::analyser(const Site& site, Size size) {
  const std::scoped_lock lock(analysers_mutex_);
  const auto found = std::ranges::find_if(analysers_, [&](const auto& analyser) {
    return analyser->site() == site && analyser->size() == size && !analyser->failed();
  });
  if (found != analysers_.end()) {
    std::rotate(found, found + 1, analysers_.end());
  } else {
    drop_idle_analysers();
    analysers_.push_back(std::make_shared<Analyser>(site, size, needs_, workers_, observers_));
  }
  return analysers_.back();
}

// A few are kept, since the next file of a folder is likely to have the size of an earlier one.
void Rig::drop_idle_analysers() {
  const auto idle = [](const auto& analyser) { return analyser.use_count() == 1; };
  auto surplus = std::ranges::count_if(analysers_, idle) - 2 * std::ssize(units_);
  const auto dropped = std::erase_if(analysers_, [&](const auto& analyser) {
    return idle(analyser) && (surplus-- > 0 || analyser->failed());
  });
  if (dropped == 0) return;
  host_.device->memory().trim();
  for (const Unit& unit : units_) {
    unit.device->memory().trim();
    unit.device->staging().trim();
  }
}

void Rig::retire_broken_units() {
  const std::scoped_lock lock(health_mutex_);
  std::erase_if(working_, [](const Unit* unit) {
    try {
      probe(*unit->device);
      return false;
    } catch (const DeviceError& error) {
      log::warning("{} has failed, and is no longer used: {}", unit->label, error.what());
      return true;
    }
  });
}

}  // namespace pulvinar::stream
