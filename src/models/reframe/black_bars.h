#pragma once

#include <vector>

#include "core/picture.h"

namespace pulvinar::models {

/// Finds what lies between the black bars of a video, from some of its pictures.
class BarFinder {
 public:
  /// They are on the host, and of one size.
  void add(const Picture& picture);

  /// It starts at even coordinates. A side is trimmed only where the picture has a straight edge,
  /// so that a figure or a title on black stays whole.
  [[nodiscard]] Rect content() const;

 private:
  std::vector<int> columns_;  ///< The most pixels of each that any picture lights.
  std::vector<int> rows_;
};

}  // namespace pulvinar::models
