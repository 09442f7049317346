#include "core/picture.h"

#include <gtest/gtest.h>

#include <array>

namespace pulvinar {
namespace {

// Else it would share pixels with its neighbour, and on a GPU the two would race.
TEST(PartOfAPicture, StartsOnAChromaSampleButStaysEmptyIfItIs) {
  std::array<std::uint8_t, 16> bytes{};
  const ImageView<std::uint8_t> chroma{bytes.data(), {2, 2}, 2};
  const Picture picture{{.size = {4, 4}}, {bytes.data(), {4, 4}, 4}, chroma, chroma};
  const Picture part = part_of(picture, {1, 3, 2, 1});
  EXPECT_EQ(part.format.size, (Size{3, 2}));
  EXPECT_EQ(part.luma.data, &bytes[8]);
  EXPECT_EQ(part_of(picture, {1, 0, 0, 1}).format.size.area(), 0);
  EXPECT_EQ(part_of(picture, {0, 1, 1, 0}).format.size.area(), 0);
}

}  // namespace
}  // namespace pulvinar
