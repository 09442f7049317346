#pragma once

#include <optional>

#include "models/detection/decoding.h"

namespace pulvinar::models {

/// The size for a network whose input may have any.
Size usual_input_size(const onnx::Session& session);

/// Tells the layout from the names and shapes of all the `outputs` for an input of `size`. Its
/// classes are left empty unless the layout implies them.
std::optional<DetectorLayout> recognise_layout(const DetectorOutputs& outputs, Size size);

}  // namespace pulvinar::models
