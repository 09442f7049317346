#include "stream/engine/workload.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "stream/engine/batcher.h"

namespace pulvinar::stream {
namespace {

using Extent = StageDescriptor::Extent;

/// The work space of the stages. Those of the model share theirs between sizes.
void add_work_space(MemoryBudget::Needs& needs, const StageDescriptor& stage,
                    const LogicalDevice& device, const StreamFormat& format) {
  const bool of_model = stage.extent == Extent::analysis;
  const Size size = of_model ? format.analysis : format.picture.size;
  const std::string key =
      of_model ? stage.name : fmt::format("{} {}x{}", stage.name, size.width, size.height);
  const int frames = batch_capacity(stage, format, device.device->memory_bytes());
  needs[&device].shared[key] += stage.work_bytes_per_pixel * size.area() * frames;
}

/// What the stages' outputs and histories take, and the decoded pictures.
void add_frames(MemoryBudget::Needs& needs, const Workload& work, const Placement& placement,
                const DeviceList& devices) {
  constexpr std::size_t kPlanesInWork = 6;  // The luma, its packed copy, and the maps.
  constexpr std::size_t kPicturesInDecoding = 2;

  const Schedule& schedule = work.schedule;
  const int depth = depth_of(Phase::parallel, schedule, devices, work.format);
  const Window window = window_for(work.pace, depth, schedule, placement, work.format);
  const std::size_t busy = window.busy + window.backlog;
  const std::size_t held = work.pace == Pace::caller ? busy : window.held + window.backlog;
  const std::size_t plane = sizeof(float) * work.format.analysis.area();
  const std::size_t picture = picture_bytes(work.format.picture);

  std::set<const LogicalDevice*> analysers;
  for (std::size_t index = 0; const StageDescriptor& stage : schedule.stages()) {
    const LogicalDevice* device = devices[index++];
    if (stage.extent == Extent::analysis && analysers.insert(device).second) {
      needs[device].own += plane * kPlanesInWork * busy;
    }
    if (stage.state_bytes) needs[device].own += stage.state_bytes(work.format);
    if (stage.extent != Extent::picture) continue;
    const std::size_t output = stage.output_bytes ? stage.output_bytes(work.format) : 0;
    std::size_t bytes =
        std::max(picture, output) * std::ranges::count_if(stage.writes, &SlotId::resident);
    if (device != placement.pictures) {
      bytes += picture * std::ranges::count(stage.reads, SlotId{kPicture});
    }
    needs[device].own += bytes * std::min(held, busy + 3);
  }
  const std::size_t kept = schedule.keeps(kPicture, Phase::parallel) ? held
                           : schedule.keeps(kPicture, Phase::source) ? busy
                                                                     : 0;
  needs[placement.pictures].own += picture * (kept + kPicturesInDecoding);
}

}  // namespace

double demand_of(const StreamFormat& format, double frames_per_second) {
  constexpr double kDecodedPixelsPerAnalysed = 12;  // Roughly, on either kind of device.
  return frames_per_second *
         (static_cast<double>(format.analysis.area()) +
          static_cast<double>(format.picture.size.area()) / kDecodedPixelsPerAnalysed);
}

double demand_of(const Workload& work) {
  constexpr double kUsualRate = 30;  // A file goes as fast as it can, whatever its own rate.
  return demand_of(work.format, work.format.live ? work.format.frame_rate.value() : kUsualRate);
}

// FFmpeg asks NVDEC for two surfaces for each picture that a stream may refer to, and some more.
std::size_t nvdec_bytes(const StreamFormat& format) {
  constexpr std::size_t kPictures = 32;
  constexpr std::size_t kOtherBytes = 8 << 20;
  return kOtherBytes + kPictures * picture_bytes(format.picture);
}

MemoryBudget::Needs memory_needs(const Workload& work, const Placement& placement,
                                 const DevicePool& pool) {
  const DeviceList devices = place_stages(work.schedule.stages(), placement, pool);
  MemoryBudget::Needs needs;
  for (std::size_t index = 0; const StageDescriptor& stage : work.schedule.stages()) {
    add_work_space(needs, stage, *devices[index++], work.format);
  }
  add_frames(needs, work, placement, devices);

  if (work.pace != Pace::caller) needs[placement.pictures].in_driver += nvdec_bytes(work.format);
  for (const SinkDescriptor& sink : work.schedule.sinks()) {
    if (sink.gpu_bytes) needs[placement.home].in_driver += sink.gpu_bytes(work.format);
  }
  std::erase_if(needs, [](const auto& entry) { return !entry.first->is_gpu(); });
  for (auto& [device, need] : needs) {
    need.own += need.own / 4;  // Pools round sizes up, and take blocks ahead of need.
    need.own *= work.memory_factor;
    need.in_driver *= work.memory_factor;
  }
  return needs;
}

}  // namespace pulvinar::stream
