#include <fmt/core.h>

#include "kernels/scale/resample_rule.h"
#include "stream/stages/stages.h"

namespace pulvinar::stream {

StageDescriptor resize_stage(PictureSlot picture, Size size) {
  const auto resized = [size](PictureFormat format) {
    format.size = size;
    return format;
  };
  const auto resize = [=](operators::DeviceContext& context, Batch& batch) {
    devices::Device& device = context.queue().device();
    for (int index = 0; index < batch.size(); ++index) {
      const Picture source = batch.pixels(index, picture).picture;
      const auto target = devices::allocate_picture(device.memory(), resized(source.format));
      batch.set_pixels(index, kResizedPicture, target);
      context.resample(kernels::resampling(kernels::components_of(source),
                                           kernels::components_of(target.picture)));
    }
  };
  return {
      .name = "resize",
      .variant = fmt::format("{} {}x{}", picture.name, size.width, size.height),
      .reads = {picture},
      .writes = {kResizedPicture},
      .deferred = true,
      .extent = StageDescriptor::Extent::picture,
      .affinity = StageDescriptor::Affinity::picture,
      .output_bytes = [=](const auto& format) { return picture_bytes(resized(format.picture)); },
      .make = device_function(resize)};
}

}  // namespace pulvinar::stream
