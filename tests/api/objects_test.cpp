#include <gmock/gmock.h>

#include "api/footage.h"
#include "support/color_networks.h"
#include "support/scratch_folder.h"

namespace pulvinar::test {
namespace {

class ObjectsTest : public testing::Test {
 protected:
  static constexpr Rect kRed{16, 8, 32, 40};
  static constexpr Rect kBlue{80, 20, 30, 30};

  void SetUp() override { SKIP_WITHOUT_ONNXRUNTIME(); }

  ScratchFolder folder;
  std::string pixels = color_frame({128, 64}, {{kRed}, {kBlue, false}});
  Frame frame{PixelFormat::i444, {128, 64}, {pixels.data()}};
  Options options{{"size", "64"}, {"recognize", write_color_classifier(folder / "c.onnx")}};
};

TEST_F(ObjectsTest, AResultHasThemAndNoIdIsUsedAgain) {
  Processor processor(options.set("detect", write_color_detector(folder / "d.onnx"))
                          .set("recognize-on", "objects"));
  const std::vector<Object> objects = processor.process(frame).objects();
  ASSERT_EQ(objects.size(), 2);
  EXPECT_EQ(objects[0].id(), 1);
  EXPECT_EQ(objects[0].box(), kRed);
  EXPECT_EQ(objects[1].label(), "blue");
  EXPECT_FLOAT_EQ(objects[1].confidence(), 0.875F);
  EXPECT_EQ(objects[1].region().label(), "bluish");
  processor.reset();
  EXPECT_GT(processor.process(frame).objects().at(0).id(), 2);
}

TEST_F(ObjectsTest, AProcessorNamesTheCallersBoxes) {
  const std::vector<Label> labels =
      Processor(options).recognize(frame, {kBlue, {500, 0, 9, 9}, {}, {-5, 8, 55, 40}});
  ASSERT_EQ(labels.size(), 4);
  EXPECT_EQ(labels[0].name, "bluish");
  EXPECT_GT(labels[0].confidence, 0.9);
  EXPECT_EQ(labels[1].name + labels[2].name, "");
  EXPECT_EQ(labels[3].name, "reddish");
  EXPECT_THROW(Processor(on_cpu()).recognize(frame, {kRed}), UsageError);
}

}  // namespace
}  // namespace pulvinar::test
