#include "models/detection/detector_inputs.h"

#include <fmt/core.h>

#include "core/error.h"
#include "models/onnx/image_input.h"

namespace pulvinar::models {

DetectorInputs::DetectorInputs(const onnx::Session& session, const kernels::InputFormat& format,
                               int batch, std::byte* images)
    : inputs_{onnx::image_input(session, format, batch, images)} {
  const auto [width, height] = format.size;
  for (onnx::TensorInfo info : session.inputs()) {
    if (info.name == inputs_[0].info.name) continue;
    const bool is_mask = info.name == "pixel_mask" && info.shape.size() == 3;
    if (info.element != onnx::Element::int64 || (!is_mask && info.name != "orig_target_sizes")) {
      throw Error(fmt::format("it wants an input '{}' beside the image", info.name));
    }
    std::vector<std::int64_t>& values = extras_.emplace_back();
    if (is_mask) {
      info.shape = {batch, info.shape[1] > 0 ? info.shape[1] : height,
                    info.shape[2] > 0 ? info.shape[2] : width};
      values.assign(batch * info.shape[1] * info.shape[2], 1);
    } else {
      info.shape = {batch, 2};
      for (int image = 0; image < batch; ++image) values.insert(values.end(), {width, height});
    }
    inputs_.push_back({info, std::as_writable_bytes(std::span(values))});
  }
}

}  // namespace pulvinar::models
