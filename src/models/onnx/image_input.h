#pragma once

#include <optional>

#include "kernels/crop/input_writer.h"
#include "models/onnx/session.h"

namespace pulvinar::models {

inline constexpr std::array kImageNetMean{0.485F * 255, 0.456F * 255, 0.406F * 255};
inline constexpr std::array kImageNetDeviation{0.229F * 255, 0.224F * 255, 0.225F * 255};

namespace onnx {

/// What a network's file says of its input of images. What is free is left empty.
struct ImageShape {
  kernels::InputFormat::Element element;
  bool channels_last = false;
  std::optional<int> fixed_batch{};
  std::optional<Size> fixed_size{};

  /// Throws Error if `wanted` is not the fixed size.
  [[nodiscard]] Size choose_size(std::optional<Size> wanted, Size usual) const;
};

/// Throws Error if it takes no colour images, or ones that are too large.
ImageShape image_shape(const Session& session);

/// `images` are on the session's device.
Input image_input(const Session& session, const kernels::InputFormat& format, int batch,
                  std::byte* images);

}  // namespace onnx
}  // namespace pulvinar::models
