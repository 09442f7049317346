#include "models/detection/detector.h"

#include <gmock/gmock.h>

#include <cmath>

#include "core/error.h"
#include "models/detection/class_lists.h"
#include "models/recognition/onnx_recogniser.h"
#include "support/backend_test.h"
#include "support/color_networks.h"
#include "support/scratch_folder.h"
#include "support/test_picture.h"

namespace pulvinar::models {
namespace {

using test::OnnxGraph;
using testing::HasSubstr;

/// An output for one image, which is `usual` but for `values`, by their indices.
struct FixedOutput {
  std::string name;
  OnnxGraph::Shape shape;
  std::map<int, float> values{};
  float usual = 0;
};

class DetectorTest : public test::BackendTest {
 protected:
  static constexpr Size kPicture{256, 128};
  static constexpr int kCells = 64 + 16 + 4;  ///< Of an input of 64x64.

  void SetUp() override {
    SKIP_WITHOUT_ONNXRUNTIME();
    BackendTest::SetUp();
  }

  /// A network that gives the same for any image.
  std::string fixed_network(const std::vector<FixedOutput>& outputs, OnnxGraph graph = {}) {
    const std::string mean =
        graph.node("ReduceMean", {graph.input("images", {1, 3, 64, 64})}, {{"keepdims", 0}});
    const std::string zero = graph.node("Mul", {mean, graph.constant({}, {0})});
    for (const auto& [name, shape, chosen, usual] : outputs) {
      std::vector values(std::reduce(shape.begin(), shape.end(), 1, std::multiplies()), usual);
      for (const auto& [index, value] : chosen) values.at(index) = value;
      graph.output(name, graph.node("Add", {graph.constant(shape, values), zero}), shape);
    }
    return graph.write(folder / "fixed.onnx");
  }

  test::TestPicture scene(const std::vector<test::ColorBox>& boxes) {
    const std::string planes = test::color_frame(kPicture, boxes);
    return {queue(),
            {kPicture, ChromaLayout::planar_444, ColorMatrix::bt601},
            [&](int channel, int x, int y) {
              return static_cast<std::uint8_t>(
                  planes[(channel * kPicture.height + y) * kPicture.width + x]);
            }};
  }

  static std::string text_of(const Detector& detector, const Look& look) {
    std::string text;
    for (const auto& [box, label, confidence, colors] : look.detections) {
      text += fmt::format("{} {:.2f} {:.0f},{:.0f} to {:.0f},{:.0f};",
                          detector.layout.classes.at(label), confidence, box.left, box.top,
                          box.right, box.bottom);
    }
    return text;
  }

  /// The layout's name, and what it finds in a picture that is four times as wide as its input.
  std::string found_by(const NetworkDescription& description) {
    const Detector detector = load_detector(description);
    const test::TestPicture picture = scene({});
    const DetectorWindow whole{picture.on_device(), {}, {0, 0, kPicture.width, kPicture.height}};
    return detector.layout.name + ": " +
           text_of(detector, DetectorSession(detector, queue(), 1, 1).run({&whole, 1}, 0.3F).at(0));
  }

  static std::string refusal_of(const NetworkDescription& description) {
    try {
      load_detector(description);
    } catch (const Error& error) {
      return error.what();
    }
    return "none";
  }

  test::ScratchFolder folder;
};
INSTANTIATE_TEST_SUITE_P(On, DetectorTest, testing::ValuesIn(test::best_backends()),
                         [](const auto& backend) { return backend.param; });

TEST_P(DetectorTest, ReadsYolox) {
  constexpr int kRow = (64 + 4 + 2) * 85;  // Column 2 of row 1, at a stride of 16.
  const FixedOutput output{"output",
                           {1, kCells, 85},
                           {{kRow, 0.5F},
                            {kRow + 1, 0.25F},
                            {kRow + 2, std::log(2.0F)},
                            {kRow + 4, 0.8F},
                            {kRow + 7, 0.5F}}};
  EXPECT_EQ(found_by({fixed_network({output})}), "YOLOX: car 0.40 96,48 to 224,112;");
}

TEST_P(DetectorTest, ReadsUltralyticsWithItsNamesAndSuppressesDuplicates) {
  FixedOutput output{"output0", {1, 6, kCells}};
  for (const int candidate : {3, 4}) {
    for (int row = 0;
         const float value : {20.0F + candidate, 32.0F, 10.0F, 8.0F, 0.1F, 0.2F * candidate}) {
      output.values[kCells * row++ + candidate] = value;
    }
  }
  OnnxGraph graph;
  graph.set_metadata("names", R"({0: 'hat', 1: "men's shoe"})");
  EXPECT_EQ(found_by({fixed_network({output}, graph)}), "YOLOv8: men's shoe 0.80 76,48 to 116,80;");
}

TEST_P(DetectorTest, ReadsYolov5) {
  const FixedOutput output{
      "output0", {1, 3 * kCells, 7}, {{7, 32}, {8, 32}, {9, 16}, {10, 8}, {11, 0.5F}, {13, 0.9F}}};
  EXPECT_EQ(found_by({fixed_network({output})}), "YOLOv5: 1 0.45 96,48 to 160,80;");
}

TEST_P(DetectorTest, ReadsDetrAndItsSuccessors) {
  const std::map<int, float> box{{4, 0.5F}, {5, 0.25F}, {6, 0.25F}, {7, 0.125F}};
  EXPECT_EQ(found_by({fixed_network({{"logits", {1, 100, 92}, {{92 + 18, std::log(91.0F)}}},
                                     {"pred_boxes", {1, 100, 4}, box}})}),
            "DETR: dog 0.50 96,24 to 160,40;");
  EXPECT_EQ(found_by({fixed_network(
                {{"logits", {1, 300, 80}, {{80 + 16, 0}}, -9}, {"pred_boxes", {1, 300, 4}, box}})}),
            "RT-DETR: dog 0.50 96,24 to 160,40;");
  OnnxGraph with_sizes;
  with_sizes.input("orig_target_sizes", {1, 2}, OnnxGraph::int64);
  EXPECT_EQ(found_by({fixed_network({{"labels", {1, 300}, {{1, 16}}},
                                     {"scores", {1, 300}, {{1, 0.5F}}},
                                     {"boxes", {1, 300, 4}, {{4, 24}, {5, 12}, {6, 40}, {7, 20}}}},
                                    with_sizes)}),
            "RT-DETR: dog 0.50 96,24 to 160,40;");
}

TEST_P(DetectorTest, TellsLayoutsOfOneShapeApartByTheirValues) {
  FixedOutput decoded{"output", {1, kCells, 6}, {{1, 20}, {2, 8}, {3, 8}, {4, 1}, {5, 0.5F}}};
  for (int row = 0; row < kCells; ++row) decoded.values[6 * row] = 16;
  EXPECT_EQ(found_by({fixed_network({decoded})}), "YOLOX: 0 0.50 48,64 to 80,96;");
  EXPECT_EQ(
      found_by({fixed_network(
          {{"output0", {1, 300, 6}, {{0, 0.5F}, {1, 0.5F}, {2, 0.5F}, {3, 0.5F}, {5, 0.75F}}}})}),
      "RT-DETR: 1 0.75 64,32 to 192,96;");
  EXPECT_EQ(found_by({fixed_network(
                {{"output0",
                  {1, 300, 38},
                  {{0, 8}, {1, 24}, {2, 16}, {3, 32}, {4, 0.5F}, {5, 85}, {6, 0.9F}}}})}),
            "YOLO, end to end: 85 0.50 32,32 to 64,64;");
  EXPECT_EQ(found_by({fixed_network({{"labels", {1}, {{0, 1}}},
                                     {"scores", {1}, {{0, 0.5F}}},
                                     {"boxes", {1, 4}, {{2, 8}, {3, 8}}}})}),
            "torchvision: person 0.50 0,0 to 32,32;");
}

TEST_P(DetectorTest, ReadsYunet) {
  std::vector<FixedOutput> outputs;
  for (const int stride : {8, 16, 32}) {
    const int cells = 64 / stride * 64 / stride;
    const float score = stride == 32 ? 1 : 0;
    outputs.push_back({fmt::format("cls_{}", stride), {1, cells, 1}, {{1, 0.9F * score}}});
    outputs.push_back({fmt::format("obj_{}", stride), {1, cells, 1}, {{1, 0.4F * score}}});
    outputs.push_back({fmt::format("bbox_{}", stride), {1, cells, 4}, {{4, 0.5F}, {5, 0.5F}}});
  }
  EXPECT_EQ(found_by({fixed_network(outputs)}), "YuNet: face 0.60 128,0 to 256,128;");
}

TEST_P(DetectorTest, ReadsWhatIsDescribed) {
  NetworkDescription description{
      fixed_network({{"where", {1, 2, 4}, {{4, 0.25F}, {5, 0.5F}, {6, 0.75F}, {7, 1}}},
                     {"what", {1, 2, 2}, {{3, 0}}, -9}})};
  EXPECT_THAT(refusal_of(description),
              HasSubstr("no detector of a known layout, as it gives 'what' of 1x2x2"));
  description.fit = InputFit::stretch;
  description.classes = {"nut", "bolt"};
  description.heads = {{.boxes = {"where"},
                        .format = DetectorHead::BoxFormat::yxyx,
                        .in_shares = true,
                        .scores = {"what"},
                        .activation = DetectorHead::Activation::sigmoid}};
  EXPECT_EQ(found_by(description), "as described: bolt 0.50 128,32 to 256,96;");
  description.heads[0].boxes.column = 1;
  EXPECT_THAT(refusal_of(description), HasSubstr("not 2 candidates of 5 values or more"));
  description.heads[0].boxes = {"boxes"};
  EXPECT_THAT(refusal_of(description), HasSubstr("it has no output 'boxes'"));
}

TEST_P(DetectorTest, TakesEveryTypeAndShapeOfInputAndMixesPictures) {
  const test::TestPicture red = scene({{{40, 20, 32, 48}}});
  const test::TestPicture blue = scene({{{200, 64, 24, 16}, false}});
  const std::vector<DetectorWindow> windows{{red.on_device(), {}, {0, 0, 256, 128}},
                                            {blue.on_device(), {}, {176, 40, 64, 64}}};
  for (const test::ColorDetector& kind : {test::ColorDetector{},
                                          {{2, 3, 64, 64}, OnnxGraph::float16},
                                          {{-1, 3, -1, -1}, OnnxGraph::uint8}}) {
    const Detector detector =
        load_detector({test::write_color_detector(folder / "a.onnx", kind), Size{64, 64}});
    DetectorSession session(detector, queue(), detector.fixed_batch.value_or(3), 1);
    const std::vector<Look> looks = session.run(windows, 0.3F);
    EXPECT_EQ(text_of(detector, looks.at(0)), "red 0.88 40,20 to 72,68;");
    EXPECT_EQ(text_of(detector, looks.at(1)), "blue 0.88 200,64 to 224,80;");
    EXPECT_EQ(text_of(detector, session.run({&windows[1], 1}, 0.3F).at(0)),
              text_of(detector, looks[1]));
  }
}

TEST_P(DetectorTest, RefusesFilesThatAreOfNoUse) {
  const std::string good = test::write_color_detector(folder / "good.onnx");
  const std::string bytes = test::read_file(good);
  for (const std::string& damaged :
       {bytes.substr(0, bytes.size() / 2), std::string(), std::string("<html>")}) {
    test::write_file(folder / "bad.onnx", damaged);
    EXPECT_THAT(refusal_of({folder / "bad.onnx"}),
                HasSubstr("bad.onnx is truncated, or is no ONNX file"));
  }
  EXPECT_THAT(refusal_of({folder / "none.onnx"}), HasSubstr("cannot read"));
  EXPECT_THAT(refusal_of({good, Size{32, 32}}), HasSubstr("it takes only 64x64"));
  EXPECT_THAT(refusal_of({test::write_color_classifier(folder / "c.onnx")}),
              HasSubstr("it is no detector"));

  OnnxGraph unknown;
  unknown.output("out", unknown.node("Telepathy", {unknown.input("images", {1, 3, 8, 8})}), {1});
  EXPECT_THAT(refusal_of({unknown.write(folder / "u.onnx")}),
              testing::AllOf(HasSubstr("needs an operator"), HasSubstr("Telepathy")));
}

TEST_P(DetectorTest, ReadsDataOnlyInItsOwnFolder) {
  std::filesystem::create_directory(folder / "own");
  for (const char* name : {"weights", "own/weights"})
    test::write_file(folder / name, std::string(4, '\0'));
  std::filesystem::create_symlink("../weights", folder / "own/link");
  const auto refusal_with = [&](const std::string& location) {
    OnnxGraph graph;
    graph.input("images", {1, 3, 8, 8});
    graph.output("out",
                 graph.node("Add", {graph.external_constant(location),
                                    graph.constant({1, 1, 6}, std::vector(6, 0.0F))}),
                 {1, 1, 6});
    return refusal_of({graph.write(folder / "own/a.onnx")});
  };
  EXPECT_EQ(refusal_with("weights"), "none");
  for (const std::string& outside :
       {std::string("../weights"), std::string("link"), folder / "weights"}) {
    EXPECT_THAT(refusal_with(outside), HasSubstr("points to data outside its folder"));
  }
}

TEST_P(DetectorTest, AClassifierTakesAnyNumberOfCrops) {
  std::vector<std::uint8_t> levels;
  for (int plane = 0; plane < 3 * 20; ++plane)
    levels.insert(levels.end(), 16 * 16, plane % 3 == plane / 3 % 3 ? 200 : 50);
  const auto crops = upload(levels, {16, 16});
  devices::Queue* const only = &queue();
  for (const int batch : {-1, 3}) {
    const auto recogniser =
        load_onnx_recogniser({test::write_color_classifier(folder / "c.onnx", batch)});
    EXPECT_THAT(recogniser->classes(), testing::ElementsAre("reddish", "greenish", "bluish"));
    const std::vector<Classification> results =
        recogniser->load({&only, 1})->classify({crops.view(), 3});
    ASSERT_EQ(results.size(), 20);
    for (int image = 0; image < 20; ++image) {
      EXPECT_EQ(results[image].label, image % 3);
      EXPECT_GT(results[image].confidence, 0.99);
    }
    EXPECT_THROW(std::ignore = recogniser->store(), UsageError);
  }
  EXPECT_THAT([&] { load_onnx_recogniser({test::write_color_detector(folder / "d.onnx")}); },
              testing::ThrowsMessage<Error>(HasSubstr("it is no classifier")));
}

TEST(ClassLists, ReadsOnlyWholeLists) {
  for (const char* text : {R"({"1": "\u00e9", "0": "a"})", "['a', 'é']", " [\n\"a\",\n\"é\"]\n"}) {
    EXPECT_THAT(parse_class_names(text), testing::ElementsAre("a", "é")) << text;
  }
  EXPECT_THAT(parse_class_names(R"({0: 'a, b', 2: 'c\'d'})"),
              testing::ElementsAre("a, b", "", "c'd"));
  for (const char* text :
       {"", "{", "{0: 'a'", "{0: a}", "{x: 'a'}", "{999999999: 'a'}", "['a'", "[1]"}) {
    EXPECT_THAT(parse_class_names(text), testing::IsEmpty()) << text;
  }
}

}  // namespace
}  // namespace pulvinar::models
