#pragma once

#include <memory>

#include "models/detection/network_description.h"
#include "models/recognition/recogniser.h"

namespace pulvinar::models {

/// A user's image classifier. Throws Error, which names the file and the cause.
std::shared_ptr<const Recogniser> load_onnx_recogniser(const NetworkDescription& description);

}  // namespace pulvinar::models
