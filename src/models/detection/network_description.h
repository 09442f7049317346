#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "models/detection/layout.h"
#include "models/onnx/image_input.h"

namespace pulvinar::models {

/// What a user says of a detector or a classifier. What is left out is found from its file.
struct NetworkDescription {
  std::filesystem::path file;
  std::optional<Size> size{};
  std::optional<InputFit> fit{};
  std::optional<bool> is_bgr{};
  std::optional<std::array<float, 3>> mean{};
  std::optional<std::array<float, 3>> deviation{};
  std::optional<std::uint8_t> padding{};
  std::vector<DetectorHead> heads{};
  std::vector<std::string> classes{};

  /// `usual` gives the size, and all else that is left out. Bytes are never normalised.
  [[nodiscard]] kernels::InputFormat input_format(const onnx::ImageShape& shape,
                                                  const kernels::InputFormat& usual) const {
    kernels::InputFormat format{usual.size, shape.element, shape.channels_last,
                                is_bgr.value_or(usual.is_bgr)};
    format.padding = padding.value_or(usual.padding);
    if (shape.element == kernels::InputFormat::Element::uint8) return format;
    format.mean = mean.value_or(usual.mean);
    format.deviation = deviation.value_or(usual.deviation);
    return format;
  }
};

}  // namespace pulvinar::models
