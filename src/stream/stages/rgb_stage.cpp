#include "operators/rgb_planes.h"
#include "stream/stages/stages.h"

namespace pulvinar::stream {

StageDescriptor rgb_stage(PictureSlot picture, RgbSlot rgb) {
  const auto convert = [=](operators::DeviceContext& context, Batch& batch) {
    batch.set_planes(rgb, operators::pack_rgb(context, batch.pictures(picture)));
  };
  return {.name = "rgb",
          .reads = {picture},
          .writes = {rgb},
          .deferred = true,
          .extent = StageDescriptor::Extent::picture,
          .affinity = StageDescriptor::Affinity::picture,
          .make = device_function(convert)};
}

}  // namespace pulvinar::stream
