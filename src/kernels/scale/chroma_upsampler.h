#pragma once

#include <cstdint>

#include "core/image_view.h"

namespace pulvinar::kernels::cpu {

inline constexpr int kLeastUpsampledSide = 16;

/// Bicubic upsampling of a plane to twice its width, and to once or twice its height. From a target
/// of the least side on, it gives the bytes of swscale, which takes half as long as decoding a
/// JPEG.
void upsample_chroma(ImageView<const std::uint8_t> source, ImageView<std::uint8_t> target);

}  // namespace pulvinar::kernels::cpu
