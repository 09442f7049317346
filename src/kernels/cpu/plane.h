#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <memory>

#include "core/image_view.h"

namespace pulvinar::kernels::cpu {

/// No vector that the kernels use has more lanes than this.
inline constexpr int kMaxLanes = 16;

/// Floats with a margin around each row, so that loops need no edge cases: they may run on to the
/// end of a vector, and reach `kMaxLanes` columns beyond on either side. It starts as zeros.
class Plane {
 public:
  Plane() = default;
  explicit Plane(Size size);

  [[nodiscard]] Size size() const { return view_.size; }
  [[nodiscard]] float* row(int y) const { return view_.row(y); }
  [[nodiscard]] ImageView<float> view() const { return view_; }

 private:
  struct Free {
    void operator()(float* block) const { std::free(block); }
  };

  std::unique_ptr<float, Free> storage_;
  ImageView<float> view_;
};

/// Uninitialised thread-local rows with a Plane's margins, valid until the thread's next call. So
/// do not hold them across a parallel loop.
ImageView<float> scratch_rows(int width, int count);

/// Fills `reach` columns on either side of a row with its ends.
inline void repeat_ends(float* row, int width, int reach) {
  std::fill_n(row - reach, reach, row[0]);
  std::fill_n(row + width, reach, row[width - 1]);
}

/// The same, as if the row were periodic.
inline void wrap_ends(float* row, int width, int reach) {
  for (int i = 0; i < reach; ++i) {
    row[-1 - i] = row[width - 1 - i];
    row[width + i] = row[i];
  }
}

}  // namespace pulvinar::kernels::cpu
