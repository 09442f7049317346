#include "api/lab.h"

#include <utility>

#include "core/error.h"
#include "devices/cpu/cpu_device.h"
#include "kernels/kernel_table.h"

namespace pulvinar::api {

Lab::Lab(std::shared_ptr<devices::Device> device)
    : device_(std::move(device)),
      host_(devices::make_cpu_device()),
      host_queue_(host_->make_queue()),
      context_(*device_) {}

const std::shared_ptr<devices::Device>& Lab::holder_of(const Surface& surface) {
  const auto& gpu = surface.kind().device;
  if (gpu && *gpu != id()) throw UsageError("the frames are on different GPUs; move them to one");
  return gpu ? device_ : host_;
}

devices::PictureBuffer Lab::bring(const Surface& surface) {
  devices::Device& holder = *holder_of(surface);
  devices::Queue& queue = &holder == host_.get() ? *host_queue_ : context_.queue();
  const auto importer = std::make_shared<Importer>(queue, surface.kind());
  const devices::PictureBuffer picture{importer->picture_of(surface), importer};
  queue.finish();
  return copier_.copy(picture, holder, *device_);
}

void Lab::hand_back(const devices::PictureBuffer& picture, const Surface& source,
                    const Surface& target) {
  const auto& holder = holder_of(source);
  if (!studio_ || studio_->kind() != source.kind()) studio_.emplace(holder, source.kind());
  context_.queue().finish();
  studio_->draw({models::View::picture, 1}, {}, {},
                {.picture = copier_.copy(picture, *device_, *holder)}, source, target);
}

std::vector<std::uint8_t> Lab::to_rgb(const devices::PictureBuffer& picture) {
  const Size size = picture.picture.format.size;
  std::vector<std::uint8_t> bytes(3 * size.area());
  const auto channel = [&](int index) {
    return ImageView<std::uint8_t>{&bytes[index], size, std::ptrdiff_t{3} * size.width};
  };
  const kernels::RgbPicture packed{3, channel(0), channel(1), channel(2), {}};
  kernels::kernels_for(*host_)
      .make_rgb_converter(*host_queue_)
      ->to_rgb(copier_.copy(picture, *device_, *host_).picture, packed, false, packed);
  return bytes;
}

void Lab::prepare_for(Size size) {
  if (std::exchange(size_, size) == size) return;
  context_.tidy();
  host_->memory().trim();
  device_->staging().trim();
}

}  // namespace pulvinar::api
