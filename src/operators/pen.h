#pragma once

#include <vector>

#include "kernels/draw/painter.h"
#include "models/view/palette.h"

namespace pulvinar::operators {

// From the palette of Okabe and Ito, which the colour-blind can tell apart.
inline constexpr models::Rgb kSkyBlue{0.34, 0.71, 0.91};
inline constexpr models::Rgb kGreenish{0, 0.85, 0.6};
inline constexpr models::Rgb kYellow{0.94, 0.89, 0.26};

/// Appends lines and squares to `marks`, with a stroke width that suits the picture's size. Points
/// must lie within a few picture sizes of the picture.
class Pen {
 public:
  Pen(std::vector<kernels::Mark>& marks, const PictureFormat& format, models::Rgb color);

  void line(Point from, Point to);

  /// A hollow square, `size` times as wide as the smallest.
  void ring(Point centre, float size);

 private:
  std::vector<kernels::Mark>& marks_;
  kernels::Ink ink_;
  int weight_;
};

}  // namespace pulvinar::operators
