#include "models/reframe/framing.h"

#include <algorithm>
#include <cmath>

namespace pulvinar::models {

Size largest_within(Size most, double shape) {
  const auto even = [](int side) { return std::max(1, side & ~1); };
  const auto fit = [](double wanted, int side) {
    return static_cast<int>(std::min<double>(side, 2 * std::max(1.0, std::round(wanted / 2))));
  };
  const int width = even(most.width);
  const int height = even(most.height);
  return {fit(height * shape, width), fit(width / shape, height)};
}

CropGeometry::CropGeometry(Size whole, Rect content, Ratio pixel_aspect, Ratio aspect)
    : picture(whole),
      area(content),
      crop(largest_within({area.width, area.height}, aspect.value() / pixel_aspect.value())),
      stacks_panes(aspect.value() < 1) {}

Crop CropGeometry::crop_around(Point centre, Size size) const {
  const auto start = [](double middle, int length, int first, int room) {
    const auto even = 2 * static_cast<int>(std::lround((middle - length / 2.0) / 2));
    return static_cast<float>(std::clamp(even, first, first + ((room - length) & ~1)));
  };
  return {{start(1.0 * centre.x * picture.width, size.width, area.x, area.width),
           start(1.0 * centre.y * picture.height, size.height, area.y, area.height)},
          size};
}

Point CropGeometry::centre_of(const Crop& part) const {
  return {static_cast<float>((part.corner.x + part.size.width / 2.0) / picture.width),
          static_cast<float>((part.corner.y + part.size.height / 2.0) / picture.height)};
}

Size CropGeometry::pane_size(double width) const {
  const double shape = (stacks_panes ? 2.0 : 0.5) * crop.width / crop.height;
  const int widest = std::min(area.width, static_cast<int>(std::lround(width + 0.5)));
  return largest_within({widest, area.height}, shape);
}

}  // namespace pulvinar::models
