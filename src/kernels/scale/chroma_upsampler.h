#pragma once

#include <cstdint>
#include <vector>

#include "core/image_view.h"

namespace pulvinar::kernels::cpu {

inline constexpr int kLeastUpsampledSide = 16;

/// Bicubic upsampling of a plane to twice its width, and to once or twice its height. From a target
/// of the least side on, it gives the bytes of swscale, which takes half as long as decoding a
/// JPEG. If `wanted` has a flag for each row of `target`, the others may be left as they are.
void upsample_chroma(ImageView<const std::uint8_t> source, ImageView<std::uint8_t> target,
                     const std::vector<bool>& wanted = {});

}  // namespace pulvinar::kernels::cpu
