#include "stream/engine/engine.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace pulvinar::stream {
namespace {

/// Sections with one key do the same work, so their streams can share batches.
std::string sharing_key(std::span<const StageDescriptor> stages,
                        std::span<const LogicalDevice* const> devices, const LogicalDevice& home,
                        const StreamFormat& format) {
  std::string key = fmt::format("{} {} ", home.label, stages.front().batch_limit);
  // An ordered stage may hold a file's batch for as long as it needs, which a camera cannot afford.
  if (format.live && std::ranges::any_of(stages, &StageDescriptor::ordered)) key += "live ";
  // A stage that works on pictures may read their maps too.
  if (stages.front().extent != StageDescriptor::Extent::findings) {
    key += fmt::format("{}x{} ", format.analysis.width, format.analysis.height);
  }
  if (stages.front().extent == StageDescriptor::Extent::picture) {
    const auto& [size, layout, matrix, full_range] = format.picture;
    key += fmt::format("{}x{} {} {} {}", size.width, size.height, static_cast<int>(layout),
                       static_cast<int>(matrix), full_range);
  }
  for (std::size_t index = 0; const StageDescriptor& stage : stages) {
    key += fmt::format("\n{} ({}) on {}", stage.name, stage.variant, devices[index++]->label);
    for (const Slots* slots : {&stage.reads, &stage.reads_in_place, &stage.writes}) {
      for (const SlotId& slot : *slots) key += fmt::format(" {}{}", slot.name, slot.instance);
      key += ';';
    }
  }
  return key;
}

/// A CPU gains nothing from a batch of whole pictures, and more from working on several streams.
bool is_shared(std::span<const StageDescriptor> stages,
               std::span<const LogicalDevice* const> devices) {
  const StageDescriptor& first = stages.front();
  return first.mixes_streams &&
         (first.extent != StageDescriptor::Extent::picture || first.batch_limit > 0 ||
          std::ranges::any_of(devices, &LogicalDevice::is_gpu));
}

/// Each task wakes all the workers of its arena, and they spin for a while before they sleep again.
/// So sections that leave the host little to do get only a few. Cameras get more than files, since
/// their batches are small and must not wait.
int workers_for_gpus(const DeviceList& devices, bool live) {
  return (live ? 4 : 2) * static_cast<int>(std::ranges::count_if(devices, &LogicalDevice::is_gpu));
}

bool is_light_on_host(std::span<const StageDescriptor> stages,
                      std::span<const LogicalDevice* const> devices, const LogicalDevice& home) {
  return home.is_gpu() && stages.front().extent != StageDescriptor::Extent::picture &&
         std::ranges::none_of(stages, &StageDescriptor::loads_host) &&
         std::ranges::all_of(devices, [](auto* each) { return each->is_gpu() || each->is_host; });
}

}  // namespace

Engine::Engine(std::span<const std::shared_ptr<devices::Device>> devices, Observers observers)
    : observers_(observers),
      devices_(devices),
      gpu_workers_(workers_for_gpus(devices_.all(), false)),
      live_gpu_workers_(workers_for_gpus(devices_.all(), true)) {
  for (const LogicalDevice* device : devices_.all()) timing_[device];
}

std::unique_ptr<Stream> Engine::add_stream(StreamSpec spec) {
  return std::make_unique<Stream>(*this, std::move(spec));
}

void Engine::reclaim_memory() {
  const std::scoped_lock lock(mutex_);
  std::erase_if(shared_, [](const Shared& entry) { return entry.kept.use_count() == 1; });
  devices_.trim();
}

std::shared_ptr<Batcher> Engine::batcher(std::span<const StageDescriptor> stages,
                                         std::span<const LogicalDevice* const> devices,
                                         const LogicalDevice& home, const StreamFormat& format) {
  const auto make = [&] {
    Workers& few = format.live ? live_gpu_workers_ : gpu_workers_;
    Workers& workers = is_light_on_host(stages, devices, home) ? few : workers_;
    return std::make_shared<Batcher>(stages, devices, home, format, workers, observers_);
  };
  if (!is_shared(stages, devices)) return make();
  std::string key = sharing_key(stages, devices, home, format);

  const std::scoped_lock lock(mutex_);
  for (auto entry = shared_.begin(); entry != shared_.end(); ++entry) {
    std::shared_ptr<Batcher> found = entry->key == key ? entry->batcher.lock() : nullptr;
    if (!found || found->failed()) continue;
    std::rotate(entry, entry + 1, shared_.end());
    return found;
  }
  const StageDescriptor& first = stages.front();
  if (drop_idle(first.extent)) devices_.trim();
  std::shared_ptr<Batcher> made = make();
  // A user's code is let go as soon as no stream uses it.
  const bool kept = first.thread != StageDescriptor::Thread::own;
  shared_.push_back({std::move(key), first.extent, kept ? made : nullptr, made});
  return made;
}

// A few are kept, since the next file of a folder is likely to have the size of an earlier one.
bool Engine::drop_idle(StageDescriptor::Extent extent) {
  const auto is_idle = [](const Shared& entry) { return entry.kept.use_count() == 1; };
  const auto is_spare = [&](const Shared& entry) {
    return is_idle(entry) && entry.extent == extent;
  };
  auto surplus = std::ranges::count_if(shared_, is_spare) - 2 * std::ssize(devices_.all());
  return std::erase_if(shared_, [&](const Shared& entry) {
           return entry.batcher.expired() || (is_spare(entry) && surplus-- > 0) ||
                  (is_idle(entry) && entry.kept->failed());
         }) > 0;
}

}  // namespace pulvinar::stream
