#include "reference/avc.h"

#include <gmock/gmock.h>

#include "core/error.h"
#include "devices/discovery.h"
#include "kernels/cpu/vector_targets.h"
#include "models/avc/avc_model.h"
#include "models/avc/cortex.h"
#include "models/avc/family.h"
#include "models/avc/genetic_operators.h"
#include "models/recognition/batches.h"
#include "models/recognition/model_file.h"
#include "reference/scenes.h"
#include "support/backend_test.h"
#include "support/source_tree.h"

namespace pulvinar::models::avc {
namespace {

using kernels::kDescriptorLength;
using testing::HasSubstr;
using testing::ThrowsMessage;

/// Logical devices of one kind, with a queue each.
struct AvcDevices {
  explicit AvcDevices(int count = 1, devices::DeviceId id = {devices::DeviceKind::cpu, 0}) {
    while (count-- > 0) {
      owned.push_back(opened.emplace_back(devices::open_device(id))->make_queue());
      queues.push_back(owned.back().get());
    }
  }

  std::vector<std::shared_ptr<devices::Device>> opened;
  std::vector<std::unique_ptr<devices::Queue>> owned;
  std::vector<devices::Queue*> queues;
};

std::vector<Example> still_lifes(Size size, int count) {
  std::vector<Example> pictures(count, {size, {}});
  for (int plane = 0; plane < 3 * count; ++plane) {
    for (const double value : reference::still_life(size, plane).values) {
      pictures[plane / 3].pixels.push_back(static_cast<std::uint8_t>(std::clamp(value, 0., 255.)));
    }
  }
  return pictures;
}

/// For each program, the descriptor of each picture.
std::vector<float> descriptors_of(const std::vector<Program>& programs,
                                  const std::vector<Example>& pictures, const AvcDevices& cpus) {
  BatchUploader uploader(*cpus.queues[0]);
  const ImageBatch batch = uploader.upload(pictures, batches_by_size(pictures).at(0));
  Cortex cortex(cpus.queues, pictures[0].size, 6);
  std::vector<float> all;
  for (const Program& program : programs) {
    all.resize(all.size() + pictures.size() * kDescriptorLength);
    cortex.load(program);
    cortex.describe(batch, std::span(all).last(pictures.size() * kDescriptorLength));
  }
  return all;
}

class CortexTest : public test::BackendTest {};
ON_EVERY_BACKEND(CortexTest);

TEST_P(CortexTest, EqualsItsTwin) {
  // Table 5's quotients and logarithms magnify rounding without bound, so its visual operators are
  // followed by its other mental ones.
  Program program = read_program(test::source_path("examples/table5.avc"));
  const std::vector mental = program.mental;
  program.mental = {mental[0], mental[1], mental[6], mental[8]};
  const std::vector<Example> pictures = still_lifes({37, 30}, 2);
  const std::vector<float> got = descriptors_of({program}, pictures, AvcDevices(1, device().id()));
  for (std::size_t at = 0; const Example& picture : pictures) {
    for (const double value : reference::avc_descriptor(program, picture.pixels, picture.size, 6)) {
      ASSERT_NEAR(got[at++], value, 1e-4);
    }
  }
}

TEST_P(CortexTest, GivesTheSameBitsOnAnyBackEndAndNumberOfDevices) {
  std::vector<Program> programs{read_program(test::source_path("examples/table5.avc"))};
  for (Random random(3); programs.size() < 8;) programs.push_back(random_program(random));
  const std::vector<Example> pictures = still_lifes({35, 18}, 2);
  std::vector<std::vector<float>> results;
  for (const int count : {1, 2, 3, 5}) {
    results.push_back(descriptors_of(programs, pictures, AvcDevices(count, device().id())));
  }
  kernels::cpu::use_vector_target(kernels::cpu::vector_targets().back());
  EXPECT_THAT(results, testing::Each(descriptors_of(programs, pictures, AvcDevices())));
}

TEST_P(CortexTest, DescribesAPictureAlikeInALongBatch) {
  const std::vector programs{parse_program("orientation=r\ncolour=g\nshape=b\nmental=cm")};
  const std::vector<Example> few = still_lifes({16, 16}, 3);
  const AvcDevices cpus(2, device().id());
  const std::vector<float> alone = descriptors_of(programs, few, cpus);

  constexpr int kMany = 1000;  // More than any back end takes at once.
  std::vector<std::uint8_t> pixels;
  for (int i = 0; i < kMany; ++i) {
    pixels.insert(pixels.end(), few[i % 3].pixels.begin(), few[i % 3].pixels.end());
  }
  const auto uploaded = upload(pixels, few[0].size);
  Cortex cortex(std::array{&queue()}, few[0].size, 6);
  cortex.load(programs[0]);
  std::vector<float> together(std::size_t{kMany} * kDescriptorLength);
  cortex.describe({uploaded.view(), 3}, together);
  for (int i = 0; i < std::ssize(together); i += 50) {
    ASSERT_EQ(together[i], alone[i % alone.size()]) << i;
  }
}

/// Small spots and long bars, at random places on noise.
Examples spots_and_bars(int count, std::uint64_t seed) {
  constexpr int kSide = 16;
  Examples examples{Geometry{kSide}.input(), {"spot", "bar"}, {}};
  Random random(seed);
  for (int i = 0; i < count; ++i) {
    Example& example = examples.each.emplace_back(Example{{kSide, kSide}, {}, i % 2});
    const int left = random.between(3, 10);
    const int top = random.between(3, 10);
    for (int at = 0; at < 3 * kSide * kSide; ++at) {
      const auto within = [](int place, int first) { return place >= first && place < first + 3; };
      const bool lit = within(at % kSide, left) && (i % 2 == 1 || within(at / kSide % kSide, top));
      example.pixels.push_back(static_cast<std::uint8_t>(random.below(40) + (lit ? 200 : 0)));
    }
  }
  return examples;
}

ParameterValues small_search(ParameterText given = {}) {
  given.insert({{"size", "16"}, {"cells", "8"}, {"candidates", "20"}, {"population", "5"}});
  return parameters_for(avc_family(), given);
}

std::vector<int> labels_by(const Recogniser& recogniser, const Examples& examples) {
  const AvcDevices cpus;
  BatchUploader uploader(*cpus.queues[0]);
  const ImageBatch batch = uploader.upload(examples.each, batches_by_size(examples.each).at(0));
  std::vector<int> labels;
  for (const Classification& classification : recogniser.load(cpus.queues)->classify(batch)) {
    labels.push_back(classification.label);
  }
  return labels;
}

TEST(AvcFamily, FindsAProgramThatTellsNewPicturesApart) {
  const AvcDevices cpus;
  for (const char* how : {"genetic", "random"}) {
    const auto trained = avc_family().train(spots_and_bars(40, 1), small_search({{"search", how}}),
                                            {.queues = cpus.queues});
    const auto reopened = unpack_recogniser(pack_recogniser(*trained));
    int correct = 0;
    for (int i = 0; const int label : labels_by(*reopened, spots_and_bars(40, 2))) {
      correct += label == i++ % 2 ? 1 : 0;
    }
    EXPECT_GE(correct, 34) << how;
  }
}

TEST(AvcFamily, ARunThatIsStoppedAtEveryStepGivesTheSameModel) {
  const AvcDevices cpus(2);
  const Examples examples = spots_and_bars(8, 1);
  const TensorFile whole =
      avc_family()
          .train(examples, small_search(), {.queues = Queues(cpus.queues).first(1)})
          ->store();
  std::optional<TensorFile> saved;
  std::shared_ptr<const Recogniser> model;
  int runs = 0;
  for (; !model && runs < 4; ++runs) {
    std::stop_source stop;
    Training training{.queues = cpus.queues, .stop = stop.get_token(), .resumed = saved};
    training.progress = [&, steps = 0](auto...) mutable {
      if (++steps == 2 && runs < 3) stop.request_stop();
    };
    training.checkpoint = [&](const auto& state) { saved = state(); };
    model = avc_family().train(examples, small_search(), training);
  }
  ASSERT_TRUE(model);
  EXPECT_GT(runs, 2);
  EXPECT_EQ(model->store().metadata, whole.metadata);
  for (const auto& [name, tensor] : model->store().tensors) {
    EXPECT_EQ(tensor.values, whole.tensors.at(name).values) << name;
  }
}

TEST(AvcFamily, OnePictureAClassNeedsAGivenProgram) {
  const AvcDevices cpus;
  const Examples two = spots_and_bars(2, 1);
  EXPECT_THAT([&] { avc_family().train(two, small_search(), {.queues = cpus.queues}); },
              ThrowsMessage<UsageError>(HasSubstr("or give --program")));
  const ParameterValues given =
      small_search({{"program", test::source_path("examples/table5.avc")}});
  EXPECT_THAT(labels_by(*avc_family().train(two, given, {.queues = cpus.queues}), two),
              testing::ElementsAre(0, 1));
}

TEST(AvcFamily, NamesABadChoice) {
  for (const auto& choice : {std::pair{"search", "best"}, {"size", "15"}, {"cells", "17"}}) {
    EXPECT_THAT([&] { avc_family().input(small_search({choice}), true, {}); },
                ThrowsMessage<UsageError>(HasSubstr(fmt::format("--{}: ", choice.first))));
  }
}

TEST(AvcModel, AFileOfVersion1StillWorks) {
  const auto recogniser = read_recogniser(test::source_path("tests/fixtures/avc_v1.safetensors"));
  const Examples examples = spots_and_bars(10, 2);
  for (int i = 0; const int label : labels_by(*recogniser, examples)) {
    EXPECT_EQ(recogniser->classes().at(label), examples.classes[i++ % 2]);
  }
}

TEST(AvcModel, RefusesAFaultyFile) {
  const auto opening = [](const std::string& mental, const char* cells, InputShape input) {
    const TensorFile file{
        {{"program", "orientation=r\ncolour=g\nshape=b\nmental=" + mental}, {"cells", cells}}, {}};
    return [=] { open_model(file, input); };
  };
  const InputShape usual = Geometry{64}.input();
  EXPECT_NO_THROW(opening("cm", "8", usual)());
  EXPECT_THAT(opening("cm(", "8", usual), ThrowsMessage<Error>(HasSubstr("line 4, column 10")));
  EXPECT_THAT(opening("cm", "65", usual), ThrowsMessage<Error>(HasSubstr("cells")));
  EXPECT_THAT(opening("cm", "8", {InputShape::Fit::square, 64, 1}),
              ThrowsMessage<Error>(HasSubstr("not a colour square")));

  // Both sums need each of these maps, so all are kept at once.
  std::string sum = "cm";
  std::string product = "cm";
  for (int i = 1; i <= 20; ++i) {
    sum += fmt::format("+dx(cm*{})", i);
    product += fmt::format("*dx(cm*{})", i);
  }
  EXPECT_THAT(opening(fmt::format("dy({})+dy({})", sum, product), "8", Geometry{4096}.input()),
              ThrowsMessage<Error>(HasSubstr("too many maps")));
}

}  // namespace
}  // namespace pulvinar::models::avc
