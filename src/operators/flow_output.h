#pragma once

#include <string>

#include "core/image_view.h"
#include "core/picture.h"

/// Optical flow is two planes in the host's memory: pixels to the right, and pixels down.
namespace pulvinar::operators {

/// The bytes of Middlebury's .flo file.
std::string to_flo(Planes<const float> flow);

/// What `paint_flow` draws on.
PictureFormat flow_picture_format(Size size);

/// Direction as hue (right is red, down is yellow-green) and speed as saturation: white is still.
void paint_flow(Planes<const float> flow, const Picture& picture);

}  // namespace pulvinar::operators
