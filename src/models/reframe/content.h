#pragma once

#include "core/image_view.h"
#include "models/reframe/framing.h"

namespace pulvinar::models {

enum class Content {
  footage,
  wide_graphics,  ///< A title or a slide that a crop would cut.
  neutral,        ///< Nothing, or graphics that fit a crop.
  unclear,        ///< A slide with photographs, or footage with a plain background.
};

/// Graphics are flat wherever they are not sharp. Over footage, only light lettering is found.
/// `luma` is the whole picture, from 0 to 255.
Content classify_content(ImageView<const float> luma, const CropGeometry& geometry);

}  // namespace pulvinar::models
