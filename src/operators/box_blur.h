#pragma once

#include <span>

#include "operators/device_context.h"

namespace pulvinar::operators {

/// Leaves of each box only the mean colours of a few cells, however large it is. The boxes are
/// inside the picture, and not empty.
void blur_boxes(DeviceContext& context, const Picture& picture, std::span<const Rect> boxes);

}  // namespace pulvinar::operators
