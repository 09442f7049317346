#include "api/vision_device.h"

#include <utility>

#include "core/error.h"
#include "kernels/kernel_table.h"

namespace pulvinar::api {

devices::PictureBuffer VisionDevice::import(const Surface& surface) {
  const auto& gpu = surface.kind().device;
  if (gpu && *gpu != device().id()) {
    throw UsageError("the frames are on different GPUs; move them to one");
  }
  devices::Queue& queue = gpu ? context().queue() : *host_queue_;
  const auto importer = std::make_shared<Importer>(queue, surface.kind());
  const devices::PictureBuffer picture{importer->picture_of(surface), importer};
  queue.finish();
  return upload(picture, gpu.has_value());
}

void VisionDevice::write(const devices::PictureBuffer& picture, const Surface& source,
                         const Surface& target) {
  const bool on_gpu = source.kind().device.has_value();
  if (!renderer_ || renderer_->kind() != source.kind())
    renderer_.emplace(holder(on_gpu), source.kind());
  renderer_->draw({models::View::picture, 1}, {}, {}, {.picture = download(picture, on_gpu)},
                  source, target);
}

std::vector<std::uint8_t> VisionDevice::to_rgb(const devices::PictureBuffer& picture) {
  const Size size = picture.picture.format.size;
  std::vector<std::uint8_t> bytes(3 * size.area());
  const auto channel = [&](int index) {
    return ImageView<std::uint8_t>{&bytes[index], size, std::ptrdiff_t{3} * size.width};
  };
  const kernels::RgbPicture packed{3, channel(0), channel(1), channel(2), {}};
  kernels::kernels_for(host_queue_->device())
      .make_rgb_converter(*host_queue_)
      ->to_rgb(download(picture).picture, packed, false, packed);
  return bytes;
}

void VisionDevice::prepare_for(Size size) {
  if (std::exchange(size_, size) != size) trim();
}

}  // namespace pulvinar::api
