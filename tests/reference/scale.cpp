#include "reference/scale.h"

#include <algorithm>

namespace pulvinar::reference {
namespace {

/// The mean of the picture over [left, right) x [top, bottom), taking pixels as flat squares.
double area_mean(const Picture& picture, double left, double right, double top, double bottom) {
  const Size size = picture.format.size;
  double sum = 0;
  for (int y = static_cast<int>(top); y < bottom && y < size.height; ++y) {
    for (int x = static_cast<int>(left); x < right && x < size.width; ++x) {
      const double width = std::min<double>(x + 1, right) - std::max<double>(x, left);
      const double height = std::min<double>(y + 1, bottom) - std::max<double>(y, top);
      sum += width * height * picture.luma(x, y);
    }
  }
  return sum / ((right - left) * (bottom - top));
}

}  // namespace

std::vector<double> scale_luma(const Picture& picture, Size size) {
  const double width = static_cast<double>(picture.format.size.width) / size.width;
  const double height = static_cast<double>(picture.format.size.height) / size.height;
  std::vector<double> luma;
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      const double stored =
          area_mean(picture, x * width, (x + 1) * width, y * height, (y + 1) * height);
      const double full = picture.format.full_range ? stored : (stored - 16) * 255 / 219;
      luma.push_back(std::clamp(full, 0.0, 255.0));
    }
  }
  return luma;
}

}  // namespace pulvinar::reference
