#pragma once

#include "core/deep_picture.h"
#include "core/picture.h"

namespace pulvinar::models {

/// A part of a picture, in its pixels.
struct Crop {
  Point corner;  ///< Top left.
  Size size;
};

/// The largest part of `picture` that is shown in the shape of `aspect`. Its sides are even, unless
/// the picture is one pixel across.
Size crop_size(Size picture, Ratio pixel_aspect, Ratio aspect);

/// Fills `target` from `corner` on, of which one coordinate is 0. Both pictures are on the host,
/// and have one layout. Between pixels it interpolates, as a slow pan would judder otherwise.
void cut_out(const Picture& source, Point corner, const Picture& target);
void cut_out(const DeepPicture& source, Point corner, const DeepPicture& target);

}  // namespace pulvinar::models
