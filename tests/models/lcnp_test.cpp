#include <gmock/gmock.h>

#include <cmath>

#include "core/error.h"
#include "devices/multi_device_test.h"
#include "models/lcnp/encoding.h"
#include "models/lcnp/family.h"
#include "models/lcnp/recogniser.h"
#include "models/recognition/batches.h"
#include "models/recognition/model_file.h"
#include "support/source_tree.h"

namespace pulvinar::models {
namespace {

using testing::FloatNear;
using testing::HasSubstr;
using testing::Pointwise;
using testing::ThrowsMessage;
using Flags = std::map<std::string, std::string, std::less<>>;

/// Noise, with a bar somewhere across it or down it, or with none.
Examples bar_pictures(int count, int channels, std::uint64_t seed) {
  constexpr int kBarSide = 8;
  Examples examples{
      {InputShape::Fit::square, kBarSide, channels}, {"across", "clutter", "down"}, {}};
  Random random(seed);
  for (int i = 0; i < count; ++i) {
    Example example{{kBarSide, kBarSide}, {}, i % 3};
    const int place = random.between(2, 5);
    for (int at = 0; at < channels * kBarSide * kBarSide; ++at) {
      const int position = example.label == 0 ? at / kBarSide % kBarSide : at % kBarSide;
      example.pixels.push_back(random.below(60) +
                               (example.label != 1 && position == place ? 190 : 0));
    }
    examples.each.push_back(example);
  }
  return examples;
}

ParameterValues small_pyramid(Flags flags = {}) {
  flags.insert({{"side", "16"}, {"layers", "3"}, {"epochs", "3"}});
  return parameters_for(lcnp_family(), flags);
}

void expect_same_tensors(const TensorFile& got, const TensorFile& expected, float tolerance) {
  ASSERT_EQ(got.metadata, expected.metadata);
  for (const auto& [name, tensor] : expected.tensors) {
    EXPECT_TRUE(std::ranges::equal(got.tensor(name, tensor.shape).values, tensor.values,
                                   [&](float a, float b) { return std::abs(a - b) <= tolerance; }))
        << name;
  }
}

class LcnpTest : public test::MultiDeviceTest {
 protected:
  std::shared_ptr<const Recogniser> train(const Examples& examples, const Flags& flags = {}) {
    return lcnp_family().train(examples, small_pyramid(flags), {.queues = ranks()});
  }

  std::vector<Classification> classify(const Recogniser& recogniser, const Examples& examples) {
    ExampleBatch all;
    for (int i = 0; i < std::ssize(examples.each); ++i) all.push_back(i);
    BatchUploader uploader(queue(0));
    return recogniser.load(ranks())->classify(uploader.upload(examples.each, all));
  }

  void expect_right(const Recogniser& recogniser, const Examples& examples) {
    for (std::size_t i = 0; const Classification& classification : classify(recogniser, examples)) {
      const int label = examples.each[i++].label;
      EXPECT_EQ(classification.label, label);
      EXPECT_EQ(classification.known, label != 1);
    }
  }
};

TEST_P(LcnpTest, LearnsClassesAndLeavesClutterUnknown) {
  expect_right(*train(bar_pictures(90, 3, 1), {{"epochs", "6"}}), bar_pictures(21, 3, 2));
}

TEST_P(LcnpTest, LearnsAsThePaperDoes) {
  const Flags flags{{"epochs", "8"}, {"plain", "true"}, {"rate", "4"}};
  expect_right(*train(bar_pictures(90, 1, 1), flags), bar_pictures(21, 1, 2));
}

TEST_P(LcnpTest, TakesTheSameStepsAsOneCpu) {
  const Examples examples = bar_pictures(33, 1, 1);  // The last step leaves a device idle.
  const auto cpu = devices::open_device({devices::DeviceKind::cpu, 0});
  const auto only = cpu->make_queue();
  const auto alone = lcnp_family().train(examples, small_pyramid({{"epochs", "1"}}),
                                         {.queues = std::array{only.get()}});
  expect_same_tensors(train(examples, {{"epochs", "1"}})->store(), alone->store(), 2e-5F);
}

TEST_P(LcnpTest, ResumesToTheSameBits) {
  const Examples examples = bar_pictures(1030, 1, 1);  // An epoch is more than one round.
  const Flags flags{{"side", "8"}, {"layers", "2"}, {"epochs", "2"}};
  std::stop_source stop;
  Training training{.queues = ranks(), .stop = stop.get_token()};
  std::optional<TensorFile> saved;
  training.checkpoint = [&](const auto& state) { saved = state(); };
  training.progress = [&](auto, std::int64_t done, auto, auto) {
    if (done > 0) stop.request_stop();
  };
  ASSERT_EQ(lcnp_family().train(examples, small_pyramid(flags), training), nullptr);
  const auto resumed =
      lcnp_family().train(examples, small_pyramid(flags), {.queues = ranks(), .resumed = saved});
  EXPECT_EQ(saved.value_or(TensorFile()).text("shown"), "1024");
  expect_same_tensors(resumed->store(), train(examples, flags)->store(), 0);
}

TEST_P(LcnpTest, AnotherSeedGivesAnotherModel) {
  const Examples examples = bar_pictures(3, 1, 1);
  const auto other = lcnp_family().train(examples, small_pyramid(), {.queues = ranks(), .seed = 2});
  EXPECT_NE(other->store().tensors["layer1"].values,
            train(examples)->store().tensors["layer1"].values);
}

TEST_P(LcnpTest, IsTheSameOnceStoredAndOpened) {
  const Examples examples = bar_pictures(6, 3, 1);
  const auto trained = train(examples);
  const std::vector<Classification> before = classify(*trained, examples);
  const auto after = classify(*unpack_recogniser(pack_recogniser(*trained)), examples);
  for (std::size_t i = 0; i < before.size(); ++i) EXPECT_EQ(after[i].scores, before[i].scores);
}

std::shared_ptr<const Recogniser> first_version() {
  return read_recogniser(test::source_path("tests/fixtures/lcnp_v1.safetensors"));
}

TEST_P(LcnpTest, ReadsTheFirstVersionOfItsFile) {
  const std::vector<Classification> classifications =
      classify(*first_version(), bar_pictures(3, 3, 2));
  EXPECT_THAT(classifications[0].scores, Pointwise(FloatNear(1e-4F), {0.74591F, 0.0F, -0.85440F}));
  EXPECT_THAT(classifications[2].scores, Pointwise(FloatNear(1e-4F), {-0.87240F, 0.0F, 0.74316F}));
  EXPECT_FALSE(classifications[1].known);
}

INSTANTIATE_TEST_SUITE_P(On, LcnpTest,
                         testing::Combine(testing::Values("cpu", "cpu,cpu", "cuda:0",
                                                          "cuda:0,cuda:0,cpu", "cuda:0,cuda:1"),
                                          testing::Values(devices::RoutePolicy::fastest)),
                         test::MultiDeviceTest::name);

TEST(LcnpFileTest, RefusesWhatDoesNotFit) {
  const TensorFile sound = pack_recogniser(*first_version());
  const std::pair<std::string, std::string> faults[] = {
      {"side", "512"}, {"side", "9"},    {"layers", "8"},         {"layers", "0"},
      {"maps", "3"},   {"clutter", "3"}, {"input_channels", "1"}, {"input_side", "4096"}};
  for (const auto& [key, value] : faults) {
    TensorFile file = sound;
    file.metadata[key] = value;
    EXPECT_THROW(unpack_recogniser(file), Error) << key;
  }
  for (const auto& [name, tensor] : sound.tensors) {
    TensorFile file = sound;
    file.tensors.erase(name);
    EXPECT_THROW(unpack_recogniser(file), Error) << name;
  }
}

TEST(LcnpChoicesTest, NamesWhatIsWrong) {
  const auto refuses = [](const Flags& flags, const char* cause) {
    EXPECT_THAT(
        [&] {
          lcnp_family().input(parameters_for(lcnp_family(), flags), false, {28, 28});
        },
        ThrowsMessage<UsageError>(HasSubstr(cause)));
  };
  refuses({{"side", "100"}}, "a multiple of 16");
  refuses({{"side", "32"}}, "at least 64");
  refuses({{"maps", "3"}}, "even");
  refuses({{"side", "512"}, {"maps", "64"}}, "million weights");
  refuses({{"epochs", "0"}}, "--epochs");
  EXPECT_THROW((void)first_version()->with_class("new", {}, {}), UsageError);
}

TEST(LcnpChoicesTest, PicturesAreNoLargerThanTheyNeedBe) {
  const ParameterValues values = parameters_for(lcnp_family());
  constexpr auto kSquare = InputShape::Fit::square;
  EXPECT_EQ(lcnp_family().input(values, false, {28, 20}), (InputShape{kSquare, 28, 1}));
  EXPECT_EQ(lcnp_family().input(values, true, {640, 480}), (InputShape{kSquare, 256, 3}));
}

TEST(LcnpEncodingTest, ColourMapsAreCentredUncorrelatedAndInOrder) {
  Examples examples = bar_pictures(9, 3, 1);
  for (Example& example : examples.each) {
    for (int at = 0; at < 64; ++at) example.pixels[at] /= 3;
  }
  const lcnp::Encoding encoding = lcnp::fit_encoding(examples, {16, 3, 2, 3, 2});
  double means[3] = {};
  double products[3][3] = {};
  for (const Example& example : examples.each) {
    for (int at = 0; at < 64; ++at) {
      const auto map = [&](int row) {
        const auto& [red, green, blue, offset] = encoding.mix[row];
        const std::uint8_t* pixel = &example.pixels[at];
        return red * pixel[0] + green * pixel[64] + blue * pixel[128] + offset;
      };
      for (int i = 0; i < 9; ++i) products[i / 3][i % 3] += map(i / 3) * map(i % 3) / (9 * 64);
      for (int i = 0; i < 3; ++i) means[i] += map(i) / (9 * 64);
    }
  }
  for (int i = 0; i < 3; ++i) {
    EXPECT_NEAR(means[i], 0, 1e-5);
    EXPECT_NEAR(products[i][(i + 1) % 3], 0, 1e-6);
  }
  EXPECT_NEAR(products[0][0], 0.25, 1e-5);
  EXPECT_GT(products[0][0], products[1][1]);
  EXPECT_GT(products[1][1], products[2][2]);
}

TEST_P(LcnpTest, FlatPicturesGiveAFiniteModel) {
  Examples examples = bar_pictures(3, 3, 1);
  for (Example& example : examples.each) std::ranges::fill(example.pixels, 7);
  for (const auto& [name, tensor] : train(examples)->store().tensors) {
    EXPECT_TRUE(std::ranges::all_of(tensor.values, [](float v) { return std::isfinite(v); }))
        << name;
  }
}

TEST(LcnpClassificationTest, TheWinnerIsKnownOnlyAboveZero) {
  lcnp::Network network;
  const auto judge = [&](const std::vector<float>& outputs) {
    const Classification classification = lcnp::classification_of(network, outputs);
    return std::tuple(classification.label, classification.known, classification.confidence);
  };
  EXPECT_EQ(judge({-1, 0.5F}), std::tuple(1, true, 0.75F));
  EXPECT_EQ(judge({1, 1}), std::tuple(0, true, 0.5F));
  EXPECT_EQ(judge({NAN, -0.5F}), std::tuple(1, false, 0.25F));
  network.clutter = 1;
  EXPECT_EQ(judge({-1, 0.5F}), std::tuple(2, true, 0.75F));
  EXPECT_EQ(judge({-1, -0.5F}), std::tuple(1, false, 0.75F));
  EXPECT_EQ(judge({0, -1}), std::tuple(1, false, 0.5F));
}

}  // namespace
}  // namespace pulvinar::models
