#include "stream/outputs/easel.h"

#include <utility>

namespace pulvinar::stream {

Easel::Easel(const Unit& unit, const PictureFormat& format, const models::ViewSettings& view,
             StageClock clock)
    : device_(*unit.device),
      queue_(device_, std::move(clock)),
      renderer_(queue_.queue(), format, view) {}

devices::PictureBuffer Easel::draw(const Picture& source, const Attention& attention,
                                   const models::Layers& layers) {
  auto target = devices::allocate_picture(device_.memory(), renderer_.output_format());
  const auto lap = queue_.enqueue([&] {
    renderer_.draw(
        models::Drawing{source, attention.heat(), attention.regions(), target.picture, &layers});
  });
  lap.end->wait();
  queue_.account(lap, 1);
  return target;
}

devices::PictureBuffer Easel::to_host(const devices::PictureBuffer& drawing) {
  if (device_.shares_host_memory()) return drawing;
  auto copy = devices::allocate_picture(device_.staging(), drawing.picture.format);
  devices::copy_picture(queue_.queue(), copy.picture, drawing.picture);
  queue_.queue().finish();
  return copy;
}

}  // namespace pulvinar::stream
