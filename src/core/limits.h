#pragma once

#include <cstddef>

/// Upper limits on input, checked before anything is allocated.
namespace pulvinar::limits {

inline constexpr int kFrameSide = 16384;
inline constexpr std::ptrdiff_t kFramePixels = std::ptrdiff_t{16384} * 8704;
inline constexpr int kAnalysisSide = 8192;
inline constexpr std::ptrdiff_t kAnalysisPixels = std::ptrdiff_t{8192} * 4352;
inline constexpr std::size_t kInputs = 100'000;
inline constexpr std::size_t kLiveInputs = 1024;
inline constexpr std::size_t kDevices = 64;

}  // namespace pulvinar::limits
