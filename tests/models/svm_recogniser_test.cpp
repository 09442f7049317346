#include "models/recognition/svm_recogniser.h"

#include <gmock/gmock.h>

#include "models/recognition/background.h"
#include "models/recognition/batches.h"
#include "models/recognition/class_names.h"
#include "models/recognition/model_file.h"
#include "support/pixel_family.h"
#include "support/scratch_folder.h"
#include "support/source_tree.h"

namespace pulvinar::models {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

class SharedRecogniser : public testing::Test {
 protected:
  std::vector<Example> bars(int label, int count) {
    std::vector<Example> examples(count);
    for (Example& example : examples) example = test::bar_example(label, random);
    return examples;
  }

  Examples bars_of(const std::vector<std::string>& classes, int each) {
    Examples examples{test::kPixelInput, classes, {}};
    for (int label = 0; label < std::ssize(classes); ++label) {
      for (const Example& example : bars(label, each)) examples.each.push_back(example);
    }
    return examples;
  }

  std::shared_ptr<const Recogniser> trained(const std::vector<std::string>& classes) {
    return family.train(bars_of(classes, 6), parameters_for(family), {cpu.queues});
  }

  /// The label of a fresh picture of each row, or "" for none.
  std::vector<std::string> labels_by(const Recogniser& recogniser) {
    const Examples examples = bars_of({"0", "1", "2", "3"}, 1);
    BatchUploader uploader(*cpu.queue);
    const ImageBatch batch = uploader.upload(examples.each, std::vector{0, 1, 2, 3});
    std::vector<std::string> labels;
    for (const Classification& classification : recogniser.load(cpu.queues)->classify(batch)) {
      labels.push_back(classification.known ? recogniser.classes()[classification.label] : "");
    }
    return labels;
  }

  std::shared_ptr<const Recogniser> unpacked(const TensorFile& file) {
    return unpack_recogniser(file, std::array{&family});
  }

  static std::string bytes_of(const TensorFile& file) {
    std::string bytes;
    write_safetensors(file, [&](std::string_view piece) { bytes += piece; });
    return bytes;
  }

  const Family& family = test::pixel_family();
  test::OneCpu cpu;
  Random random{1};
};

TEST_F(SharedRecogniser, LearnsAClassFromOnePictureAfterBeingStored) {
  const auto before = unpacked(pack_recogniser(*trained({"a", "b"})));
  const auto after = before->with_class("c", bars(2, 1), cpu.queues);
  EXPECT_THAT(labels_by(*before), ElementsAre("a", "b", "", ""));
  EXPECT_THAT(labels_by(*unpacked(pack_recogniser(*after))), ElementsAre("a", "b", "c", ""));
}

TEST_F(SharedRecogniser, WidensAClassThatItHas) {
  const auto wider = trained({"a", "b"})->with_class("a", bars(3, 4), cpu.queues);
  EXPECT_THAT(wider->classes(), ElementsAre("a", "b"));
  EXPECT_THAT(labels_by(*wider), ElementsAre("a", "b", "", "a"));
}

TEST_F(SharedRecogniser, RefusesToLearnWithoutANameOrAPicture) {
  const auto recogniser = trained({"a", "b"});
  for (const char* name : {"", "two\nlines", "\xff"}) {
    EXPECT_THROW((void)recogniser->with_class(name, bars(2, 1), cpu.queues), UsageError);
  }
  EXPECT_THROW((void)recogniser->with_class("c", {}, cpu.queues), UsageError);
}

TEST_F(SharedRecogniser, GivesNoLabelToABackground) {
  const auto marked = with_background(trained({"a", "b", "c"}), {"b"});
  const auto more = marked->with_class("Clutter", bars(3, 3), cpu.queues);
  EXPECT_THAT(labels_by(*unpacked(pack_recogniser(*more))), ElementsAre("a", "", "c", ""));
  EXPECT_THAT(background_of(*more), ElementsAre("b", "Clutter"));
  EXPECT_TRUE(is_background_name("BACKGROUND_Google"));
  EXPECT_TRUE(is_background_name("257.clutter"));
  EXPECT_FALSE(is_background_name("cat_on_background"));
}

TEST_F(SharedRecogniser, ResumesFromAnyStopToTheSameModel) {
  const Examples examples = bars_of({"a", "b"}, 140);  // Two batches.
  const ParameterValues values = parameters_for(family);
  const std::string whole = bytes_of(family.train(examples, values, {cpu.queues})->store());
  for (int reports = 1; reports <= 5; ++reports) {
    std::stop_source stop;
    std::string state;
    Training training{cpu.queues, 1, stop.get_token()};
    training.progress = [&, left = reports](auto...) mutable {
      if (--left == 0) stop.request_stop();
    };
    training.checkpoint = [&](const auto& make) {
      if (stop.stop_requested()) state = bytes_of(make());
    };
    ASSERT_EQ(family.train(examples, values, training), nullptr);
    const Training again{.queues = cpu.queues, .resumed = parse_safetensors(state)};
    EXPECT_TRUE(resumes_svm(again));
    EXPECT_TRUE(bytes_of(family.train(examples, values, again)->store()) == whole) << reports;
  }
}

TEST_F(SharedRecogniser, ReadsTheFirstVersionOfTheFormat) {
  const auto recogniser = unpacked(parse_safetensors(
      test::read_file(test::source_path("tests/fixtures/recogniser_v1.safetensors"))));
  EXPECT_THAT(recogniser->classes(), ElementsAre("top", "\"zwei\" ü", "floor"));
  EXPECT_THAT(labels_by(*recogniser), ElementsAre("top", "\"zwei\" ü", "", ""));
}

TEST_F(SharedRecogniser, SaysWhyAFileIsRefused) {
  const test::ScratchFolder folder;
  const auto expect_refusal = [&](const std::string& bytes, const std::string& cause) {
    test::write_file(folder / "model", bytes);
    EXPECT_THAT([&] { read_recogniser(folder / "model"); }, ThrowsMessage<Error>(HasSubstr(cause)));
  };
  TensorFile file = pack_recogniser(*trained({"a", "b"}));
  const std::string sound = bytes_of(file);
  expect_refusal(sound, "its family 'pixels' is unknown to this Pulvinar; use a newer");
  expect_refusal(sound.substr(0, sound.size() - 1), "truncated");
  expect_refusal(sound.substr(0, 40), "truncated");
  expect_refusal("", "empty");
  expect_refusal("GIF89a, and more", "no safetensors file");
  expect_refusal(bytes_of({{}, {{"weight", {{1}, {1}}}}}), "no recogniser of Pulvinar's");
  expect_refusal(test::read_file(test::source_path("tests/fixtures/gaze_v1.safetensors")),
                 "it is a gaze model");
  file.metadata["version"] = "2";
  expect_refusal(bytes_of(file), "version 2, and this Pulvinar reads up to 1; use a newer");
  EXPECT_THROW(read_recogniser(folder / "missing"), UsageError);
}

TEST_F(SharedRecogniser, RefusesClassesThatAreNoPlainNames) {
  TensorFile file = pack_recogniser(*trained({"a", "b"}));
  for (const char* classes : {R"(["a","a"])", R"(["a"])", R"(["a",1])", R"(["a","\u001b[2J"])",
                              R"(["a","b","c"])", "["}) {
    file.metadata["classes"] = classes;
    EXPECT_THROW(unpacked(file), Error) << classes;
  }
}

}  // namespace
}  // namespace pulvinar::models
