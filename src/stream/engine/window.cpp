#include "stream/engine/window.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "stream/engine/batcher.h"

namespace pulvinar::stream {
namespace {

/// One batch fills while another is in the caller's hands.
int frames_for_custom_stages(const Schedule& schedule) {
  int frames = 0;
  for (const StageDescriptor& stage : schedule.stages()) {
    if (stage.thread == StageDescriptor::Thread::own) frames += 2 * stage.batch_limit;
  }
  return frames;
}

}  // namespace

int depth_of(Phase phase, const Schedule& schedule, const DeviceList& devices,
             const StreamFormat& format) {
  int depth = 1;
  int batch_size = 0;
  for (const Section& section : schedule.sections()) {
    if (section.phase != phase) continue;
    const StageDescriptor& first = schedule.stages()[section.first];
    // Work on findings is cheap, so it takes whatever batches come from the section before it.
    if (batch_size == 0 || first.extent != StageDescriptor::Extent::findings) {
      const auto own = std::span(devices).subspan(section.first, section.count);
      batch_size = batch_capacity(first, format, least_gpu_memory(own));
    }
    depth += 2 * batch_size;
  }
  return depth;
}

Window window_for(Pace pace, int depth, const Schedule& schedule, const Placement& placement,
                  const StreamFormat& format) {
  constexpr std::size_t kUsualBytes = 64 << 20;
  constexpr std::size_t kMostDeviceBytes = 1 << 30;
  constexpr std::size_t kSharesOfDevice = 64;  // Eight decoders then take an eighth of a GPU.
  constexpr std::size_t kFewestFrames = 3;     // One each for decoding, the stages and encoding.
  constexpr int kFramesAhead = 2048;
  constexpr int kLiveFrames = 4;
  constexpr double kBacklogSeconds = 0.2;  // Rides out a hiccup, or a burst from the network.

  const auto frames_in = [&](std::size_t bytes, Phase phase) {
    return static_cast<int>(std::max(kFewestFrames, bytes / schedule.bytes_after(phase, format)));
  };
  // A segment's pictures wait until those before it are done. Only a GPU has room for that.
  const bool holds_segment = pace == Pace::ahead && schedule.keeps(kPicture, Phase::parallel);
  const std::size_t share =
      holds_segment ? placement.pictures->device->memory_bytes() / kSharesOfDevice : 0;
  const int finished = frames_in(std::clamp(share, kUsualBytes, kMostDeviceBytes), Phase::parallel);
  const int unfinished = frames_in(kUsualBytes, Phase::source);
  const int busy = std::min(depth, unfinished);
  switch (pace) {
    case Pace::steady:
      return {busy,
              std::min(busy + std::max<int>(kFewestFrames, frames_for_custom_stages(schedule)),
                       finished)};
    case Pace::ahead:
      return {busy, std::min(kFramesAhead, finished)};
    case Pace::caller:
      return {depth, std::numeric_limits<int>::max()};
    case Pace::live:
      break;
  }
  const int fitting = std::min(finished, unfinished);
  const int frames = std::min(kLiveFrames, fitting);
  const double backlog = std::ceil(kBacklogSeconds * format.frame_rate.value());
  return {frames, frames, static_cast<int>(std::clamp<double>(backlog, 1, std::min(fitting, 64)))};
}

}  // namespace pulvinar::stream
