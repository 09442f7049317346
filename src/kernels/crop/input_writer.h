#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "core/picture.h"
#include "devices/device.h"

namespace pulvinar::kernels {

/// One image of a network's input. A value is (level - mean) / deviation, for levels of 0 to 255.
struct InputFormat {
  enum class Element { float32, float16, uint8 };

  Size size;
  Element element = Element::float32;
  bool channels_last = false;
  bool is_bgr = false;
  std::array<float, 3> mean{};  ///< These two are in the order of the network's channels.
  std::array<float, 3> deviation{1, 1, 1};
  std::uint8_t padding = 114;  ///< The level around the window.

  [[nodiscard]] constexpr std::size_t bytes() const {
    return 3 * size.area() *
           (element == Element::float32   ? 4
            : element == Element::float16 ? 2
                                          : 1);
  }
};

struct InputWindow {
  Picture picture;
  Rect window;  ///< Inside the picture, and not empty.
  Rect target;  ///< The same in the input.
};

/// Crops, scales and normalises windows into a network's input, with the Cropper's filter.
class InputWriter {
 public:
  virtual ~InputWriter() = default;

  /// Enqueues one image of `tensor` for each window. They are read before this returns.
  virtual void run(std::span<const InputWindow> windows, const InputFormat& format,
                   std::byte* tensor) = 0;

  /// The same for crops that have the input's size already, each as planes of R, G and B.
  virtual void normalise(Planes<const std::uint8_t> crops, const InputFormat& format,
                         std::byte* tensor) = 0;
};

namespace cpu {
std::unique_ptr<InputWriter> make_input_writer(devices::Queue& queue);
}

namespace cuda {
std::unique_ptr<InputWriter> make_input_writer(devices::Queue& queue);
}

}  // namespace pulvinar::kernels
