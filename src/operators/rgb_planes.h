#pragma once

#include "operators/device_context.h"

namespace pulvinar::operators {

/// Three planes of the picture's size: red, green and blue, from about 0 to about 1.
PlaneBatch<float> to_rgb(DeviceContext& context, const Picture& picture);

/// One plane for each picture, of packed bytes of red, green and blue.
PlaneBatch<std::uint8_t> pack_rgb(DeviceContext& context, Pictures pictures);

/// The planes have the picture's size.
void from_rgb(DeviceContext& context, const kernels::RgbPlanes& planes, const Picture& picture);

}  // namespace pulvinar::operators
