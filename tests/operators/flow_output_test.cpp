#include "operators/flow_output.h"

#include <gmock/gmock.h>

#include "support/scratch_folder.h"
#include "support/source_tree.h"

namespace pulvinar::operators {
namespace {

TEST(FlowOutput, FloEqualsItsFixture) {
  const std::vector<float> planes{1, 2, 3, 4, 5, 6};
  EXPECT_EQ(to_flo({planes.data(), {3, 1}, 2}),
            test::read_file(test::source_path("tests/fixtures/flow_v1.flo")));
}

TEST(FlowOutput, StillIsWhiteRightIsRedAndLeftIsCyan) {
  const Size size{3, 1};
  const std::vector<float> planes{0, 2, -2, 0, 0, 0};
  std::vector<std::uint8_t> luma(3);
  std::vector<std::uint8_t> cb(3);
  std::vector<std::uint8_t> cr(3);
  paint_flow({planes.data(), size, 2}, {flow_picture_format(size),
                                        {luma.data(), size, 3},
                                        {cb.data(), size, 3},
                                        {cr.data(), size, 3}});
  EXPECT_THAT(luma, testing::ElementsAre(255, 76, 179));
  EXPECT_THAT(cb, testing::ElementsAre(128, 85, 171));
  EXPECT_THAT(cr, testing::ElementsAre(128, 255, testing::Le(1)));
}

}  // namespace
}  // namespace pulvinar::operators
