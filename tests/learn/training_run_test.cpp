#include "learn/training_run.h"

#include "data_test.h"

namespace pulvinar::learn {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

Dataset classes_of(const std::vector<int>& sizes) {
  Dataset dataset;
  for (const int size : sizes) {
    const int label = dataset.label_for(std::to_string(dataset.classes.size()));
    for (int i = 0; i < size; ++i)
      dataset.items.push_back({.file = std::to_string(i), .label = label});
  }
  return dataset;
}

TEST(Split, FollowsItsRule) {
  Dataset dataset = classes_of({20, 5, 1});
  const auto counts = [&](const SplitRule& rule) {
    const Split split = split_dataset(dataset, rule, 1);
    for (const int place : split.held_out)
      EXPECT_THAT(split.training, testing::Not(testing::Contains(place)));
    return std::vector{split.training.size(), split.held_out.size()};
  };
  EXPECT_THAT(counts({}), ElementsAre(16 + 4 + 1, 4 + 1));
  EXPECT_THAT(counts({.holdout = 0}), ElementsAre(26, 0));
  EXPECT_THAT(counts({.holdout = 0.99}), ElementsAre(3, 23));
  EXPECT_THAT(counts({.per_class = 3}), ElementsAre(3 + 3 + 1, 17 + 2));
  EXPECT_THAT(counts({.per_class = 3, .most_tests = 4}), ElementsAre(7, 4 + 2));
  EXPECT_THAT(counts({.per_class = 3, .holdout = 0.2}), ElementsAre(7, 4 + 1));
  dataset.items[0].held_out = true;
  EXPECT_THAT(counts({}), ElementsAre(25, 1));
  EXPECT_THAT(counts({.per_class = 3}), ElementsAre(7, 1));
}

TEST(Split, GoesByTheSeed) {
  const auto training = [](int seed) {
    return split_dataset(classes_of({30, 30}), {}, seed).training;
  };
  EXPECT_EQ(training(1), training(1));
  EXPECT_NE(training(1), training(2));
}

class TrainingRun : public test::DataTest {
 protected:
  TrainingRun() {
    put_bars("data/a", 0, 5);
    put_bars("data/b", 1, 5);
    request.output = folder / "model";
  }

  TrainingReport train() { return run_training(request, cpu.queues); }

  void interrupt_at(std::string_view wanted, const std::string& message) {
    std::stop_source stop;
    const ProgressAndStop control{[&](std::string_view phase, auto...) {
                                    if (phase == wanted) stop.request_stop();
                                  },
                                  stop.get_token()};
    EXPECT_THAT([&] { run_training(request, cpu.queues, control); },
                ThrowsMessage<Error>(HasSubstr(message)));
  }

  test::OneCpu cpu;
  TrainingRequest request{
      &test::pixel_family(), parameters_for(test::pixel_family()), {folder / "data"}};
};

TEST_F(TrainingRun, NamesWhatIsAmissAndTrainsOnTheRest) {
  put_bars("data/lone", 2, 1);
  put("data/ruined/0.png", "");
  for (int i = 0; i < 4; ++i) put(fmt::format("data/a/bad{}.png", i), "");
  request.data.split.per_class = 3;
  const TrainingReport report = train();
  EXPECT_THAT(report.recogniser->classes(), ElementsAre("a", "b", "lone"));
  EXPECT_EQ(report.training_images, 7);
  EXPECT_EQ(report.unreadable_images, 5);
  EXPECT_THAT(report.held_out.value_or(Scores{}).overall, testing::FieldsAre(4, 4, 4));
  EXPECT_THAT(logged, AllOf(HasSubstr("bad2.png"), HasSubstr("no image to train on: ruined"),
                            HasSubstr("only one image: lone")));
}

TEST_F(TrainingRun, RefusesBeforeItWorks) {
  request.background = std::vector<std::string>{"c"};
  EXPECT_THROW(train(), UsageError);
  request.background.reset();
  request.data.path /= "a";
  EXPECT_THAT([&] { train(); }, ThrowsMessage<Error>(HasSubstr("no labelled images")));
  put("model", "precious");
  EXPECT_THAT([&] { train(); }, ThrowsMessage<Error>(HasSubstr("already exists")));
  EXPECT_EQ(test::read_file(request.output), "precious");
}

TEST_F(TrainingRun, ResumesToTheSameModel) {
  interrupt_at("SVM", "the same command resumes");
  EXPECT_FALSE(exists(request.output));
  EXPECT_TRUE(train().resumed);
  EXPECT_FALSE(exists(checkpoint_of(request.output)));
  const std::string resumed = test::read_file(request.output);
  request.overwrite = true;
  EXPECT_FALSE(train().resumed);
  EXPECT_TRUE(test::read_file(request.output) == resumed);
}

TEST_F(TrainingRun, LeavesAnotherRunsCheckpointAloneUnlessItMayOverwrite) {
  interrupt_at("features", "the same command resumes");
  const auto expect_refusal = [&](const std::string& cause) {
    EXPECT_THAT([&] { train(); }, ThrowsMessage<Error>(HasSubstr(cause)));
  };
  request.parameters = parameters_for(*request.family, {{"cost", "2"}});
  expect_refusal("other data, options");
  request.parameters = parameters_for(*request.family);
  put_bars("data/b", 1, 5);
  expect_refusal("other data, options");
  std::filesystem::resize_file(checkpoint_of(request.output), 20);
  expect_refusal("truncated");
  request.overwrite = true;
  EXPECT_FALSE(train().resumed);
}

TEST_F(TrainingRun, KeepsTheModelIfOnlyTheScoringIsInterrupted) {
  interrupt_at("classifying", "is complete");
  EXPECT_TRUE(exists(request.output));
}

}  // namespace
}  // namespace pulvinar::learn
