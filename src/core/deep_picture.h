#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/image_view.h"

namespace pulvinar {

/// A picture of 10-bit Y'CbCr 4:2:0 on the host. Nothing analyses one: it passes from a decoder to
/// an encoder, beside the 8-bit picture.
class DeepPicture {
 public:
  static constexpr int kLargestSample = 1023;

  explicit DeepPicture(Size size) {
    constexpr int kRowAlignment = 64;  // libav's SIMD code may access samples beyond a row.
    const std::ptrdiff_t stride = round_up(size.width, kRowAlignment);
    const Size chroma = size.decimated(2);
    samples_.resize(stride * (size.height + chroma.height + 1));
    std::uint16_t* const cb = &samples_[stride * size.height];
    planes = {
        {{samples_.data(), size, stride}, {cb, chroma, stride}, {cb + stride / 2, chroma, stride}}};
  }
  DeepPicture(const DeepPicture&) = delete;
  DeepPicture& operator=(const DeepPicture&) = delete;

  std::array<ImageView<std::uint16_t>, 3> planes;

 private:
  std::vector<std::uint16_t> samples_;
};

}  // namespace pulvinar
