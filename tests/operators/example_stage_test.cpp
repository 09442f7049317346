#include "../../examples/focus_stage.cpp"
#include "operators/operator_test.h"

namespace pulvinar::operators {
namespace {

using ExampleStageTest = OperatorTest;
ON_CPU_AND_GPU(ExampleStageTest);

TEST_P(ExampleStageTest, StrikesOutWhatHasNoDetail) {
  const StageKind kind = focus_stage();
  const auto stage = kind.make(ParameterValues(kind.name, kind.parameters));
  const Yield blank = stage->run(context(), {grey_picture(reference::flat({40, 30}, 90))});
  EXPECT_EQ(blank.json, "0.00");
  EXPECT_THAT(blank.layers.marks, testing::SizeIs(testing::Ge(30)));
  const Yield sharp = stage->run(context(), {grey_picture(reference::texture({40, 30}, 1))});
  EXPECT_GT(std::stod(sharp.json), 1);
  EXPECT_TRUE(sharp.layers.is_empty());
}

}  // namespace
}  // namespace pulvinar::operators
