#include "models/onnx/image_input.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/error.h"

namespace pulvinar::models::onnx {
namespace {

const TensorInfo& image_of(const Session& session) {
  const auto found = std::ranges::find_if(session.inputs(), [](const TensorInfo& input) {
    return input.shape.size() == 4 && input.element <= Element::uint8 &&
           (input.shape[1] == 3 || input.shape[1] < 0 || input.shape[3] == 3);
  });
  if (found != session.inputs().end()) return *found;
  throw Error("it takes no colour images of float32, float16 or uint8");
}

}  // namespace

Size ImageShape::choose_size(std::optional<Size> wanted, Size usual) const {
  if (!fixed_size || !wanted || wanted == fixed_size)
    return fixed_size.value_or(wanted.value_or(usual));
  throw Error(fmt::format("it takes only {}x{}; export it with another size, or a free one",
                          fixed_size->width, fixed_size->height));
}

ImageShape image_shape(const Session& session) {
  constexpr int kLongestSide = 4096;
  constexpr int kLargestBatch = 64;
  const auto& [name, element, shape] = image_of(session);
  // Both enumerations start alike.
  ImageShape found{static_cast<kernels::InputFormat::Element>(element),
                   shape[1] != 3 && shape[3] == 3};
  const std::int64_t height = shape[found.channels_last ? 1 : 2];
  const std::int64_t width = shape[found.channels_last ? 2 : 3];
  if (shape[0] > kLargestBatch || std::max(width, height) > kLongestSide) {
    throw Error(fmt::format("its input is too large; the limits are {} images of {} pixels a side",
                            kLargestBatch, kLongestSide));
  }
  if (shape[0] > 0) found.fixed_batch = static_cast<int>(shape[0]);
  if (width > 0 && height > 0)
    found.fixed_size = {static_cast<int>(width), static_cast<int>(height)};
  return found;
}

Input image_input(const Session& session, const kernels::InputFormat& format, int batch,
                  std::byte* images) {
  TensorInfo info = image_of(session);
  const auto [width, height] = format.size;
  info.shape =
      format.channels_last ? Shape{batch, height, width, 3} : Shape{batch, 3, height, width};
  return {info, {images, batch * format.bytes()}, true};
}

}  // namespace pulvinar::models::onnx
