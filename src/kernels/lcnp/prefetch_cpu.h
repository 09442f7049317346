#pragma once

#include <cstddef>

#include "kernels/lcnp/activity.h"

// A step reads 100 MB in short runs, which hardware prefetching does not predict.
namespace pulvinar::kernels::lcnp {

inline constexpr int kQuadWeights = 4 * kWeightStep;

/// The weights are far larger than the caches, and are used in their order.
[[gnu::always_inline]] inline void prefetch_beyond(const float* quad_weights) {
  constexpr int kAhead = 16 * kQuadWeights;
#pragma GCC unroll 8
  for (int i = 0; i < kQuadWeights; i += kGroup)
    __builtin_prefetch(quad_weights + kAhead + i, 0, 2);
}

/// Fetches, a little at each quad, the two rows of each plane that the next row above adds.
class NextRows {
 public:
  NextRows(const Layer& below, int y_above)
      : next_(below.row(0, 0, 2 * y_above + 3)),
        length_(2 * below.row_step()),
        gap_(below.row_index(1, 0) - below.row_index(0, 0) - length_),
        end_(next_ + length_),
        planes_(2 * y_above + 4 <= below.side ? below.planes() : 0) {}

  [[gnu::always_inline]] void fetch_some() {
    if (planes_ == 0) return;
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i, next_ += kGroup) __builtin_prefetch(next_, 0, 2);
    if (next_ < end_ || --planes_ == 0) return;
    next_ += gap_;
    end_ = next_ + length_;
  }

 private:
  const float* next_;
  std::ptrdiff_t length_;
  std::ptrdiff_t gap_;
  const float* end_;
  int planes_;
};

/// A vector of a hidden map's even columns, and one of its odd ones.
[[gnu::always_inline]] inline void prefetch_neurons(const Layer& layer, int picture, int map, int x,
                                                    int y) {
  const float* evens = layer.row(picture, layer.colors + map, y) + x;
  __builtin_prefetch(evens, 0, 2);
  __builtin_prefetch(evens + layer.half_pitch(), 0, 2);
}

}  // namespace pulvinar::kernels::lcnp
