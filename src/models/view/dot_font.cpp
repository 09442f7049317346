#include <algorithm>
#include <array>

#include "models/view/text_bitmap.h"

namespace pulvinar::models {
namespace {

constexpr int kAdvance = 6;
constexpr int kGlyphHeight = 7;
constexpr int kGlyphsPerBand = 12;

/// The glyph after these stands for any other character.
constexpr std::string_view kCharacters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 -_.,'()+/:";
constexpr std::array<std::string_view, 4 * kGlyphHeight> kFont{
    " ###  ####   #### ####  ##### #####  #### #   #  ###      # #   # #     ",
    "#   # #   # #     #   # #     #     #     #   #   #       # #  #  #     ",
    "#   # #   # #     #   # #     #     #     #   #   #       # # #   #     ",
    "##### ####  #     #   # ####  ####  #  ## #####   #       # ##    #     ",
    "#   # #   # #     #   # #     #     #   # #   #   #       # # #   #     ",
    "#   # #   # #     #   # #     #     #   # #   #   #   #   # #  #  #     ",
    "#   # ####   #### ####  ##### #      #### #   #  ###   ###  #   # ##### ",

    "#   # #   #  ###  ####   ###  ####   #### ##### #   # #   # #   # #   # ",
    "## ## ##  # #   # #   # #   # #   # #       #   #   # #   # #   # #   # ",
    "# # # ##  # #   # #   # #   # #   # #       #   #   # #   # #   #  # #  ",
    "# # # # # # #   # ####  #   # ####   ###    #   #   # #   # # # #   #   ",
    "#   # #  ## #   # #     # # # # #       #   #   #   #  # #  # # #  # #  ",
    "#   # #  ## #   # #     #  #  #  #      #   #   #   #  # #  ## ## #   # ",
    "#   # #   #  ###  #      ## # #   # ####    #    ###    #   #   # #   # ",

    "#   # #####  ###    #    ###  ####  #   # #####  ###  #####  ###   ###  ",
    "#   #     # #   #  ##   #   #     # #   # #     #         # #   # #   # ",
    " # #     #  #  ## # #       #     # #   # ####  #        #  #   # #   # ",
    "  #     #   # # #   #     ##   ###  #####     # ####     #   ###   #### ",
    "  #    #    ##  #   #    #        #     #     # #   #   #   #   #     # ",
    "  #   #     #   #   #   #         #     #     # #   #   #   #   #     # ",
    "  #   #####  ###  ##### ##### ####      # ####   ###    #    ###   ###  ",

    "                                #      #   #              #       ##### ",
    "                                #     #     #     #       #   #   #   # ",
    "                                     #       #    #      #        #   # ",
    "       ###                           #       #  #####   #         #   # ",
    "                                     #       #    #    #          #   # ",
    "                          #           #     #     #   #       #   #   # ",
    "            #####   #    #             #   #          #           ##### "};

std::vector<int> glyphs_of(std::string_view text) {
  std::vector<int> glyphs;
  for (const char byte : text) {
    const bool continues_character = (byte & 0xC0) == 0x80;
    if (continues_character) continue;
    const char capital = byte >= 'a' && byte <= 'z' ? byte - 'a' + 'A' : byte;
    glyphs.push_back(std::min(kCharacters.find(capital), kCharacters.size()));
  }
  return glyphs;
}

}  // namespace

TextBitmap rasterise_builtin_font(std::string_view text, int dot, int most_width) {
  const std::vector<int> glyphs = glyphs_of(text);
  const int count = std::min<std::ptrdiff_t>(std::ssize(glyphs), (most_width / dot + 1) / kAdvance);
  TextBitmap bitmap{{std::max(count * kAdvance - 1, 0) * dot, kGlyphHeight * dot}, {}};
  for (int y = 0; y < bitmap.size.height; ++y) {
    for (int x = 0; x < bitmap.size.width; ++x) {
      const int glyph = glyphs[x / dot / kAdvance];
      const std::string_view row = kFont[glyph / kGlyphsPerBand * kGlyphHeight + y / dot];
      const bool inked = row[glyph % kGlyphsPerBand * kAdvance + x / dot % kAdvance] == '#';
      bitmap.coverage.push_back(inked ? 255 : 0);
    }
  }
  return bitmap;
}

}  // namespace pulvinar::models
