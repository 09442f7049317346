#include "api/shared_engine.h"

#include <algorithm>
#include <mutex>
#include <utility>
#include <vector>

#include "core/error.h"
#include "core/log.h"
#include "devices/discovery.h"

namespace pulvinar::api {

std::shared_ptr<SharedEngine> SharedEngine::open(const std::vector<devices::DeviceId>& ids) {
  struct Registry {
    std::mutex mutex;
    std::vector<std::pair<std::vector<devices::DeviceId>, std::weak_ptr<SharedEngine>>> engines;
  };
  static auto* const registry = new Registry;  // The caller's static objects may outlive ours.
  const std::scoped_lock lock(registry->mutex);
  std::erase_if(registry->engines, [](const auto& entry) { return entry.second.expired(); });
  for (const auto& [known, weak] : registry->engines) {
    std::shared_ptr<SharedEngine> shared = known == ids ? weak.lock() : nullptr;
    if (shared && !shared->engine.devices().working().empty()) return shared;
  }
  const devices::DeviceSet set = devices::open_devices(ids);
  auto made = std::make_shared<SharedEngine>(set.devices);
  log::info("device: {}{}{}", made->engine.devices().describe(),
            set.fallback_reason.empty() ? "" : ", since ", set.fallback_reason);
  registry->engines.emplace_back(ids, made);
  return made;
}

stream::DeviceList SharedEngine::devices_for(std::optional<devices::DeviceId> device) {
  const auto elsewhere = [&](const stream::LogicalDevice* each) {
    return device && each->device->id() != *device;
  };
  if (std::ranges::all_of(engine.devices().all(), elsewhere)) {
    throw UsageError(
        fmt::format("the frame is on {}, which is not in use; add it to the devices, or copy the "
                    "frame to the host",
                    to_string(*device)));
  }
  stream::DeviceList list = engine.devices().working();
  std::erase_if(list, elsewhere);
  if (!list.empty()) return list;
  throw DeviceError("every device for this frame has failed; see 'pulvinar devices'");
}

}  // namespace pulvinar::api
