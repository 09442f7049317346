#include <atomic>

#include "stream/sinks/sinks.h"

namespace pulvinar::stream {

std::optional<SinkDescriptor> preview_sink(const SinkSetup& setup) {
  if (!setup.settings.serve) return std::nullopt;
  Monitor& monitor = setup.monitor;
  const auto show = [&monitor](const FrameContext& frame) {
    monitor.set_preview(frame.stream,
                        {frame.get(kHostDrawing).pixels, frame.pixel_aspect, frame.number});
  };
  const auto is_due = [&monitor, stream = setup.job.stream,
                       next = std::make_shared<std::atomic<Clock::time_point>>()] {
    constexpr auto kInterval = std::chrono::milliseconds(90);
    const Clock::time_point now = Clock::now();
    if (now < next->load()) return false;
    *next = now + kInterval;
    return monitor.wants_preview(stream);
  };
  return SinkDescriptor{
      .name = "preview",
      .reads = {kHostDrawing},
      .wants_frame = is_due,
      .open = [show](const SourceInfo& /*source*/) { return function_sink(show); }};
}

}  // namespace pulvinar::stream
