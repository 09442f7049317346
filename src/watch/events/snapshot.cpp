#include "watch/events/snapshot.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/error.h"
#include "media/jpeg.h"

namespace pulvinar::watch {

Snapshot::Snapshot(devices::PictureBuffer picture, Ratio pixel_aspect)
    : picture_(std::move(picture)), size_(picture_.picture.format.size) {
  size_.width = std::max(2, static_cast<int>(std::lround(size_.width * pixel_aspect.value())));
}

std::optional<Snapshot> Snapshot::of(const stream::FrameContext& frame,
                                     const stream::LogicalDevice& host) try {
  const auto& [pixels, holder] = frame.get(stream::kPicture);
  if (!holder->is_gpu()) return Snapshot(pixels, frame.pixel_aspect);
  devices::PictureBuffer copy =
      devices::allocate_picture(host.device->memory(), pixels.picture.format);
  const std::unique_ptr<devices::Queue> queue = holder->device->make_queue();
  devices::copy_picture(*queue, copy.picture, pixels.picture);
  queue->finish();
  return Snapshot(std::move(copy), frame.pixel_aspect);
} catch (const DeviceError&) {
  return std::nullopt;
}

std::string Snapshot::jpeg() const {
  return media::JpegEncoder().encode(picture_.picture, size_);
}

Sighting Snapshot::sighting(std::span<const models::Region> regions) const {
  const auto scaled = [&](int x) { return x * size_.width / picture_.picture.format.size.width; };
  Sighting found{size_};
  for (const models::Region& region : regions) {
    const auto [x, y, width, height] = region.box;
    found.regions.push_back({.id = region.id,
                             .box = {scaled(x), y, std::max(scaled(width), 1), height},
                             .label = region.label});
  }
  return found;
}

}  // namespace pulvinar::watch
