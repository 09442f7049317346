#pragma once

#include <optional>

#include "core/picture.h"

namespace pulvinar::models {

/// Finds what lies between the black bars of a video, from some of its pictures.
class BarFinder {
 public:
  /// They are on the host, and of one size.
  void add(const Picture& picture);

  /// It starts at even coordinates. It is all of the picture if next to nothing is lit, since that
  /// is a dark scene.
  [[nodiscard]] Rect content() const;

 private:
  Size size_;
  std::optional<Rect> lit_;
};

}  // namespace pulvinar::models
