#include "stream/sources/pushed_stream.h"

#include <utility>

namespace pulvinar::stream {

PushedStream::PushedStream(Engine& engine, std::shared_ptr<const Schedule> schedule, int stream,
                           const StreamFormat& format, const DeviceList& devices, bool on_device,
                           bool spread)
    : schedule_(std::move(schedule)),
      format_(format),
      placement_(place(engine, devices, on_device, spread)),
      router_(engine, *schedule_, stream),
      feed_(router_.add_feed(placement_, format, Pace::caller)) {
  feed_.begin_run(true);
}

Placement PushedStream::place(Engine& engine, const DeviceList& devices, bool on_device,
                              bool spread) {
  Placement placement;
  if (spread) {
    placement = spread_stages(schedule_->stages(), devices);
  } else {
    constexpr double kUsualRate = 30;
    share_.emplace(engine.balancer(*schedule_), devices);
    share_->settle(stream_demand(format_.picture.size, format_.analysis, kUsualRate), true);
    placement.home = &share_->device();
  }
  placement.pictures = on_device ? placement.home : &engine.devices().host();
  return placement;
}

void PushedStream::push(const Picture& picture, Ratio pixel_aspect, const Timing& timing) {
  media::Frame frame;
  frame.time = timing.time;
  frame.device = placement_.pictures->device.get();
  frame.buffer.picture = picture;
  if (schedule_->keeps(kPicture, Phase::source)) {  // The caller may have its pixels back by then.
    frame.buffer = devices::allocate_picture(frame.device->memory(), format_.picture);
    devices::copy_picture(feed_.queue(), frame.buffer.picture, picture);
    feed_.queue().finish();
  }
  std::shared_ptr<FrameTask> task = feed_.prepare(std::move(frame), pixel_aspect);
  task->frame.stated_time = timing.stated_time;
  task->frame.intervals = timing.dropped_before + 1;
  feed_.push(std::move(task), {});
}

std::shared_ptr<const FrameContext> PushedStream::pop(std::int64_t first_number) {
  if (!connected_) router_.connect(placement_, format_, first_number);
  connected_ = true;
  const std::shared_ptr<FrameTask> task = router_.front({});
  router_.pop();
  return {task, &task->frame};
}

}  // namespace pulvinar::stream
