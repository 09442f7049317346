#include <gmock/gmock.h>

#include <cmath>
#include <numbers>
#include <set>

#include "core/error.h"
#include "devices/multi_device_test.h"
#include "models/hmax/extractor.h"
#include "models/hmax/family.h"
#include "models/hmax/patch_sampling.h"
#include "models/recognition/batches.h"
#include "models/recognition/model_file.h"
#include "reference/hmax.h"
#include "reference/scenes.h"
#include "support/scratch_folder.h"
#include "support/source_tree.h"

namespace pulvinar::models::hmax {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

Example example_of(const reference::Grid& picture, int label = 0) {
  Example example{picture.size, {}, label};
  for (const double value : picture.values) example.pixels.push_back(std::clamp(value, 0.0, 255.0));
  return example;
}

/// Stripes at 60 degrees times `label`, whose period and phase vary with `index`.
Example stripes(int label, int index) {
  const double angle = std::numbers::pi * label / 3;
  const auto level = [&](int x, int y) {
    const double across = x * std::cos(angle) + y * std::sin(angle);
    return 128 + 90 * std::sin(across * (1 + 0.02 * index) + index);
  };
  return example_of(reference::Grid::make({64 + 7 * (index % 2), 64}, level), label);
}

Examples striped_examples() {
  Examples examples{{InputShape::Fit::shorter_side, 64, 1}, {"upright", "rising", "falling"}, {}};
  for (int i = 0; i < 9; ++i) examples.each.push_back(stripes(i % 3, i / 3 * 3));
  return examples;
}

ParameterValues small_values(bool full, const std::string& dictionary = "") {
  return parameters_for(hmax_family(), {{"patches", "12"},
                                        {"side", "64"},
                                        {"full", full ? "true" : "false"},
                                        {"dictionary", dictionary}});
}

std::vector<float> describe(const Dictionary& dictionary, std::span<const Example> examples,
                            Queues queues) {
  BatchUploader uploader(*queues[0]);
  std::vector<float> features(examples.size() * dictionary.patches.size());
  make_extractor(dictionary, queues)
      ->extract(uploader.upload(examples, batches_by_size(examples)[0]), features);
  return features;
}

void expect_names_stripes(const Recogniser& recogniser, Queues queues) {
  BatchUploader uploader(*queues[0]);
  const auto classifier = recogniser.load(queues);
  for (int i = 0; i < 6; ++i) {
    const std::vector unseen{stripes(i % 3, 1 + i / 3)};
    EXPECT_EQ(classifier->classify(uploader.upload(unseen, std::vector{0}))[0].label, i % 3);
  }
}

class HmaxMultiDeviceTest : public test::MultiDeviceTest {
 protected:
  [[nodiscard]] Queues first_alone() const { return Queues(ranks()).first(1); }
};

INSTANTIATE_TEST_SUITE_P(On, HmaxMultiDeviceTest,
                         testing::Combine(testing::Values("cpu,cpu", "cpu,cpu,cpu", "cuda:0,cuda:0",
                                                          "cuda:0,cuda:1", "cpu,cuda:0"),
                                          testing::Values(devices::RoutePolicy::fastest)),
                         test::MultiDeviceTest::name);

TEST_P(HmaxMultiDeviceTest, ShardsGiveWhatOneDeviceGives) {
  const bool alike = device(0).id().kind == device(1).id().kind;
  const std::vector examples{example_of(reference::still_life({75, 64}, 1)),
                             example_of(reference::still_life({75, 64}, 2))};
  for (const Variant variant : {Variant::base, Variant::full}) {
    for (const int count : {1, 4, 71}) {
      const Dictionary dictionary = sample_dictionary(variant, count, examples, {ranks()}).value();
      EXPECT_THAT(describe(dictionary, examples, ranks()),
                  testing::Pointwise(testing::FloatNear(alike ? 0 : 2e-4),
                                     describe(dictionary, examples, first_alone())));
    }
  }
}

class HmaxDeviceTest : public test::MultiDeviceTest {};

INSTANTIATE_TEST_SUITE_P(On, HmaxDeviceTest,
                         testing::Combine(testing::Values("cpu", "cuda:0"),
                                          testing::Values(devices::RoutePolicy::fastest)),
                         test::MultiDeviceTest::name);

TEST_P(HmaxDeviceTest, NineLevelsGiveWhatTheTwinGives) {
  const std::vector examples{example_of(reference::still_life({197, 193}, 1)),
                             example_of(reference::texture({100, 96}, 2))};
  reference::Grid picture(examples[0].size);
  picture.values.assign(examples[0].pixels.begin(), examples[0].pixels.end());
  const std::vector<reference::CellLevel> cells = reference::hmax_c1(picture, Variant::base);
  const Dictionary dictionary = sample_dictionary(Variant::base, 12, examples, {ranks()}).value();
  const std::vector<float> features = describe(dictionary, std::span(examples).first(1), ranks());
  for (int i = 0; const Patch& patch : dictionary.patches) {
    EXPECT_NEAR(features[i++], reference::hmax_c2(cells, patch), 2e-4);
  }
}

TEST_P(HmaxDeviceTest, EveryPatchIsFoundInThePictureThatItCameFrom) {
  const std::vector examples{example_of(reference::still_life({150, 115}, 1))};
  for (const Variant variant : {Variant::base, Variant::full}) {
    const Dictionary dictionary = sample_dictionary(variant, 60, examples, {ranks()}).value();
    std::set<int> sides;
    std::set<int> levels;
    for (const Patch& patch : dictionary.patches) {
      sides.insert(patch.side);
      levels.insert(patch.origin.level);
    }
    EXPECT_EQ(sides, (std::set{4, 8, 12, 16}));
    EXPECT_EQ(levels, (std::set{0, 1, 2, 3, 4}));
    EXPECT_THAT(describe(dictionary, examples, ranks()),
                testing::Each(testing::FloatNear(1, 1e-4)));
  }
}

TEST_P(HmaxDeviceTest, APicturesFeaturesDoNotDependOnItsBatch) {
  std::vector<Example> examples(67, stripes(1, 0));
  for (int i = 0; Example & example : examples) example.pixels[50 * i++] = 0;
  const Dictionary dictionary = sample_dictionary(Variant::base, 5, examples, {ranks()}).value();
  const std::vector<float> together = describe(dictionary, examples, ranks());
  for (const int i : {0, 40, 66}) {
    EXPECT_THAT(describe(dictionary, {&examples[i], 1}, ranks()),
                testing::ElementsAreArray(&together[5 * i], 5));
  }
}

TEST_P(HmaxDeviceTest, BothModelsLearnAndAreReadBack) {
  for (const bool full : {false, true}) {
    const auto trained = hmax_family().train(striped_examples(), small_values(full), {ranks()});
    expect_names_stripes(*unpack_recogniser(pack_recogniser(*trained)), ranks());
  }
}

TEST_P(HmaxDeviceTest, FilesOfVersion1StillWork) {
  for (const std::string variant : {"base", "full"}) {
    const auto file = test::source_path("tests/fixtures/hmax_" + variant + "_v1.safetensors");
    expect_names_stripes(*read_recogniser(file), ranks());
  }
}

class HmaxTest : public testing::Test {
 protected:
  [[nodiscard]] Training training(std::uint64_t seed = 1) const { return {{&rank_, 1}, seed}; }

  static TensorFile train(const ParameterValues& values, const Training& training) {
    return pack_recogniser(*hmax_family().train(striped_examples(), values, training));
  }

 private:
  std::shared_ptr<devices::Device> device_ = devices::open_device({devices::DeviceKind::cpu, 0});
  std::unique_ptr<devices::Queue> queue_ = device_->make_queue();
  devices::Queue* rank_ = queue_.get();
};

TEST_F(HmaxTest, ARunThatIsStoppedInAnyPhaseResumesToTheSameModel) {
  const TensorFile whole = train(small_values(false), training());
  for (const std::string_view last_phase : {"dictionary", "features"}) {
    std::stop_source stopper;
    Training second = training();
    Training first = training();
    first.stop = stopper.get_token();
    first.progress = [&](std::string_view phase, auto...) {
      if (phase == last_phase) stopper.request_stop();
    };
    first.checkpoint = [&](const auto& state) { second.resumed = state(); };
    EXPECT_EQ(hmax_family().train(striped_examples(), small_values(false), first), nullptr);
    ASSERT_TRUE(second.resumed);
    for (const auto& [name, tensor] : train(small_values(false), second).tensors) {
      EXPECT_EQ(tensor.values, whole.tensors.at(name).values) << name;
    }
  }
}

TEST_F(HmaxTest, TheSeedChoosesTheDictionaryUnlessItIsBorrowed) {
  const test::ScratchFolder folder;
  const std::string source_model = folder / "lender.safetensors";
  const TensorFile first = train(small_values(false), training(1));
  write_recogniser(*unpack_recogniser(first), source_model, false);
  const auto patches = [](const TensorFile& file) { return file.tensors.at("hmax.values").values; };
  EXPECT_NE(patches(train(small_values(false), training(2))), patches(first));
  EXPECT_EQ(patches(train(small_values(false, source_model), training(2))), patches(first));
  const auto as_full = [&] { hmax_family().input(small_values(true, source_model), false, {}); };
  EXPECT_THAT(as_full, ThrowsMessage<UsageError>(HasSubstr("is a base model")));
}

TEST_F(HmaxTest, BadChoicesAreRefusedBeforeTraining) {
  for (const auto& given : std::vector<std::pair<std::string, std::string>>{
           {"patches", "0"}, {"patches", "65537"}, {"side", "63"}, {"dictionary", "absent"}}) {
    const auto check = [&] {
      hmax_family().input(parameters_for(hmax_family(), {given}), false, {});
    };
    EXPECT_THAT(check, ThrowsMessage<UsageError>(HasSubstr(given.second)));
  }
}

TEST_F(HmaxTest, ADamagedFileIsRefused) {
  const TensorFile sound = train(small_values(true), training());
  const auto expect_refusal = [&](const std::string& cause, const auto& damage) {
    TensorFile file = sound;
    damage(file);
    EXPECT_THAT([&] { unpack_recogniser(file); }, ThrowsMessage<Error>(HasSubstr(cause)));
  };
  const auto with = [](const char* name, int index, float value) {
    return [=](TensorFile& file) { file.tensors.at(name).values[index] = value; };
  };
  for (const float side : {0.0F, 5.0F, 4.5F, 20.0F, -4.0F, 1e30F}) {
    expect_refusal("side", with("hmax.patches", 0, side));
  }
  expect_refusal("hmax.values", with("hmax.patches", 0, 16));
  expect_refusal("level", with("hmax.patches", 1, 9));
  expect_refusal("place", with("hmax.patches", 3, 10'001));
  expect_refusal("from 0 to 1", with("hmax.values", 5, 1e20F));
  expect_refusal("orientation", with("hmax.orientations", 5, 12));
  expect_refusal("hmax.orientations", [](auto& file) { file.tensors.erase("hmax.orientations"); });
  expect_refusal("hmax.values", [](auto& file) { file.metadata["hmax.variant"] = "base"; });
  expect_refusal("neither", [](auto& file) { file.metadata["hmax.variant"] = "other"; });
  expect_refusal("input", [](auto& file) { file.metadata["input_side"] = "8"; });
  expect_refusal("input", [](auto& file) { file.metadata["input_channels"] = "3"; });
}

}  // namespace
}  // namespace pulvinar::models::hmax
