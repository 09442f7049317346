#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/geometry.h"

/// Turns one line of text into pixels.
namespace pulvinar::models {

struct TextBitmap {
  Size size;
  std::vector<std::uint8_t> coverage;  ///< Row by row, from 0 to 255.
};

/// In the built-in font of 5 by 7 dots, each `dot` pixels wide. It has capitals, digits and some
/// punctuation; any other character is a hollow box. What exceeds `most_width` is left off.
TextBitmap rasterise_builtin_font(std::string_view text, int dot, int most_width);

/// In the system's fonts, `height` pixels to the em, with an ellipsis at `most_width`. `text` is
/// valid UTF-8. Gives none, and warns once, if no font is installed. Thread safe.
std::optional<TextBitmap> rasterise_system_font(const std::string& text, int height,
                                                int most_width);

}  // namespace pulvinar::models
