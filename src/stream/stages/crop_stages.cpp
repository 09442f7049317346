#include <algorithm>

#include "core/log.h"
#include "models/reframe/crop_path.h"
#include "stream/stages/stages.h"

namespace pulvinar::stream {
namespace {

struct CropState {
  Size size;
  models::CropPath path;
};

/// It counts pictures even where none is kept, so that a path is the same with and without video.
StageDescriptor::LookAhead bounded_look_ahead(double seconds, const StreamFormat& format,
                                              bool with_map) {
  constexpr std::size_t kBytes = std::size_t{1} << 30;
  constexpr std::size_t kMostFrames = 2400;
  const std::size_t map_bytes = with_map ? sizeof(float) * format.analysis.area() : 0;
  const std::size_t frames = std::min(
      kBytes / (picture_bytes(format.picture) + format.deep_bytes() + map_bytes), kMostFrames);
  const double reach = static_cast<double>(frames) / format.frame_rate.value();
  if (!format.still && reach < seconds) {
    log::info("looking only {:.1f} s ahead, to bound the memory that held frames take", reach);
  }
  return {seconds, frames};
}

devices::Queue& queue_of(const StageSetup& setup) {
  return setup.queue;
}

void hold_pictures(devices::Queue& host, Batch& batch) {
  for (int index = 0; index < batch.size(); ++index) {
    devices::PictureBuffer held = batch.pixels(index, kPicture);
    if (batch[index].get(kPicture).device->is_gpu()) {  // It came into that GPU's pinned memory.
      const Picture pinned = held.picture;
      held = devices::allocate_picture(host.device().memory(), pinned.format);
      devices::copy_picture(host, held.picture, pinned);
    }
    batch.set_pixels(index, kHeldPicture, std::move(held));
  }
}

void crop_pictures(devices::Queue& host, Batch& batch) {
  for (int index = 0; index < batch.size(); ++index) {
    const Picture& whole = batch[index].get(kHeldPicture).pixels.picture;
    const models::Crop& crop = batch[index].get(kCrop);
    PictureFormat format = whole.format;
    format.size = crop.size;
    const devices::PictureBuffer part = devices::allocate_picture(host.device().memory(), format);
    models::cut_out(whole, crop.corner, part.picture);
    batch.set_pixels(index, kCroppedPicture, part);
  }
}

}  // namespace

StageDescriptor hold_stage() {
  return {.name = "hold",
          .reads = {kPicture},
          .writes = {kHeldPicture},
          .deferred = true,
          .extent = StageDescriptor::Extent::picture,
          .make = stage_function(&queue_of, &hold_pictures)};
}

StageDescriptor crop_path_stage(Pathway pathway, Ratio aspect, double look_ahead, bool with_map) {
  const auto steer = [pathway](FrameContext& frame, CropState& state) {
    const Upcoming& upcoming = frame.get(kUpcoming);
    for (const FrameContext* seen : upcoming.frames) {
      state.path.observe(seen->get(summary_slot(pathway)).smooth, seen->time(), seen->get(kCut));
    }
    if (upcoming.ends) state.path.end();
    frame.set(kCrop, {state.path.next_corner(), state.size});
  };
  const auto start = [aspect](const StreamFormat& format) {
    const Size size = models::crop_size(format.picture.size, format.pixel_aspect, aspect);
    return std::make_shared<CropState>(CropState{size, {format.picture.size, size}});
  };
  return {.name = "path",
          .reads = {summary_slot(pathway), kCut, kUpcoming},
          .writes = {kCrop},
          .ordered = true,
          .future =
              [=](const auto& format) { return bounded_look_ahead(look_ahead, format, with_map); },
          .mixes_streams = false,
          .make_state = start,
          .make = frame_function<CropState>(steer)};
}

StageDescriptor crop_stage() {
  return {.name = "reframe",
          .reads = {kCrop},
          .reads_in_place = {kHeldPicture},
          .writes = {kCroppedPicture},
          .mixes_streams = false,
          .make = stage_function(&queue_of, &crop_pictures)};
}

}  // namespace pulvinar::stream
