#pragma once

#include <span>

#include "core/picture.h"
#include "devices/device.h"
#include "models/detection/detection.h"

namespace pulvinar::models {

/// Sets the colours of each look's detections, and waits for that. There is a picture for each
/// look, on the queue's device.
void measure_colors(devices::Queue& queue, std::span<const Picture> pictures,
                    std::span<Look> looks);

/// From 0 for alike to 1 for plainly another thing.
float color_distance(const BandColors& a, const BandColors& b);

}  // namespace pulvinar::models
