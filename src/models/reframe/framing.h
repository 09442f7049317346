#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "core/geometry.h"

namespace pulvinar::models {

/// A part of a picture, in its pixels.
struct Crop {
  Point corner;  ///< Top left.
  Size size;

  friend bool operator==(const Crop&, const Crop&) = default;
};

enum class Layout {
  crop,
  fit,    ///< The whole picture, over a blurred copy.
  split,  ///< Two parts of it.
};

inline constexpr std::array<std::string_view, 3> kLayoutNames{"crop", "fit", "split"};

constexpr std::string_view name_of(Layout layout) {
  return kLayoutNames.at(static_cast<std::size_t>(layout));
}

/// What one reframed picture shows of its source.
struct Framing {
  Crop crop;
  Layout layout = Layout::crop;
  std::optional<Crop> second{};  ///< The lower or right pane of a split screen.

  friend bool operator==(const Framing&, const Framing&) = default;
};

/// What all the framings of a stream have in common, in the source's pixels.
struct CropGeometry {
  /// `content` starts at even coordinates. `aspect` is the shape that the output is shown in.
  CropGeometry(Size whole, Rect content, Ratio pixel_aspect, Ratio aspect);

  /// The crop of `size` within `area` that starts at even coordinates, where it needs no
  /// resampling, and whose centre is nearest to `centre`. That is in shares of the picture.
  [[nodiscard]] Crop crop_around(Point centre, Size size) const;
  [[nodiscard]] Point centre_of(const Crop& part) const;

  /// In the shape of half the output, and at most as large as `area` allows.
  [[nodiscard]] Size pane_size(double width) const;

  Size picture;
  Rect area;  ///< The picture without its black bars.

  /// The largest part of `area` in the output's shape. Its sides are even, unless the area is one
  /// pixel across.
  Size crop;

  bool stacks_panes;  ///< Or else they are side by side.
};

/// The largest size within `most` whose width is `shape` times its height, with sides as a crop's.
Size largest_within(Size most, double shape);

}  // namespace pulvinar::models
