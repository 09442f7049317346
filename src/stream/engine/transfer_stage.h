#pragma once

#include "stream/engine/stage.h"

namespace pulvinar::stream {

/// Whether a stage on `reader` can use pixels that `holder` has, as they are.
bool can_read(const LogicalDevice& reader, const LogicalDevice& holder);

/// Gives each frame a copy of `slots` that `target` can read, with the planes of a batch packed
/// together. It copies only what is not so already. It runs on `target`, or for a download on the
/// GPU that has the pixels, and its inputs are complete unless they are on its own device.
StageDescriptor transfer_stage(std::string name, const Slots& slots, const LogicalDevice& target,
                               int capacity);

}  // namespace pulvinar::stream
