#pragma once

#include <algorithm>
#include <cstddef>

extern "C" {
#include <libavutil/cpu.h>
}

#include "core/geometry.h"

namespace pulvinar::media {

/// Each thread of a codec holds frames of its own, so memory sets a limit as well as the cores. A
/// file's encoder, which the whole run waits for, has a `share` of 2.
inline int codec_threads(Size size, int share = 1) {
  constexpr int kMostThreads = 16;  // libav warns of more.
  constexpr std::ptrdiff_t kFullHd = Size{1920, 1088}.area();
  const int affordable = size.area() <= kFullHd / 2 ? 12 : size.area() <= 4 * kFullHd ? 8 : 4;
  const int cores = av_cpu_count();
  return std::min(cores == 1 ? 1 : cores + 1, std::min(share * affordable, kMostThreads));
}

}  // namespace pulvinar::media
