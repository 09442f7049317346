#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <filesystem>
#include <future>
#include <map>

#include "api/footage.h"
#include "support/scratch_folder.h"

namespace pulvinar::test {
namespace {

class PipelineTest : public testing::Test {
 protected:
  using Outcomes = std::vector<pulvinar::Outcome>;
  using enum pulvinar::Outcome;

  static Outcomes outcomes(const std::vector<Report>& reports) {
    Outcomes each;
    for (const Report& report : reports) each.push_back(report.outcome());
    return each;
  }

  ScratchFolder folder;
  std::string clip = write_scene(folder / "a.y4m", 5);
  Options resumable =
      on_cpu().set("meta", folder / "out/{name}.jsonl").set("skip-existing", "true");
};

TEST_F(PipelineTest, CallsBackInOrderAndWritesNothingUnasked) {
  const std::string missing = folder / "missing.mp4";
  std::map<int, Transcript> transcripts;
  std::atomic<int> inside = 0;
  const auto reports = Pipeline({clip, missing, write_scene(folder / "b.y4m", 3)},
                                on_cpu().set("devices", "cpu,cpu"), 10)
                           .run([&](const Result& result) {
                             EXPECT_EQ(++inside, 1);
                             transcripts[result.stream()].add(result);
                             --inside;
                           });
  ASSERT_EQ(outcomes(reports), (Outcomes{done, failed, done}));
  EXPECT_EQ(reports[0].frames(), 5);
  EXPECT_EQ(reports[0].output("output"), "");
  EXPECT_EQ(reports[1].input(), missing);
  EXPECT_EQ(reports[1].stream(), 11);
  EXPECT_NE(reports[1].error(), "");
  EXPECT_EQ(transcripts[10], transcript_of(Processor(on_cpu(), 10), 5));
  EXPECT_EQ(transcripts[12], transcript_of(Processor(on_cpu(), 12), 3));
}

TEST_F(PipelineTest, ASecondRunSkipsWhatIsFinished) {
  Pipeline pipeline({clip}, resumable);
  const std::vector<Report> before = pipeline.survey();
  ASSERT_EQ(outcomes(before), Outcomes{not_started});
  EXPECT_EQ(before[0].output("meta"), folder / "out/a.jsonl");
  EXPECT_FALSE(std::filesystem::exists(folder / "out"));

  EXPECT_EQ(outcomes(pipeline.run()), Outcomes{done});
  EXPECT_EQ(read_file(folder / "out/a.jsonl"), transcript_of(Processor(on_cpu()), 5).records);
  EXPECT_EQ(outcomes(pipeline.survey()), Outcomes{skipped});
  EXPECT_EQ(outcomes(pipeline.run()), Outcomes{skipped});
  EXPECT_THROW(Pipeline({clip}, resumable.set("skip-existing", "false")).run(), Error);
}

TEST_F(PipelineTest, AnotherThreadCancelsItAndTheOutputsAreWhole) {
  Pipeline pipeline({clip}, resumable);
  const auto reports = pipeline.run([&](const Result& result) {
    if (result.frame() == 1) std::async(std::launch::async, &Pipeline::cancel, &pipeline).get();
  });
  ASSERT_EQ(outcomes(reports), Outcomes{interrupted});
  EXPECT_EQ(reports[0].frames(), 2);
  EXPECT_EQ(read_file(folder / "out/a.jsonl"), transcript_of(Processor(on_cpu()), 2).records);
  EXPECT_EQ(outcomes(pipeline.run()), Outcomes{not_started});
  EXPECT_EQ(outcomes(Pipeline({clip}, resumable).run()), Outcomes{done});
}

TEST_F(PipelineTest, WhatTheCallbackThrowsEndsTheRunAndComesBack) {
  struct Enough {};
  Pipeline pipeline({clip}, resumable);
  int calls = 0;
  const auto refuse = [&](const Result&) {
    ++calls;
    throw Enough();
  };
  EXPECT_THROW(pipeline.run(refuse), Enough);
  EXPECT_EQ(calls, 1);
  EXPECT_EQ(outcomes(pipeline.run()), Outcomes{done});
}

TEST_F(PipelineTest, APipeThatClosesFailsItsInputAndNotTheProcess) {
  const std::string fifo = folder / "records";
  ASSERT_EQ(mkfifo(fifo.c_str(), 0600), 0);
  const int reader = open(fifo.c_str(), O_RDONLY | O_NONBLOCK);
  const auto reports = Pipeline({clip}, on_cpu().set("meta", fifo)).run([&](const Result& result) {
    if (result.frame() == 0) close(reader);
  });
  EXPECT_EQ(outcomes(reports), Outcomes{failed});
}

TEST_F(PipelineTest, TakesTheInputsOfAConfigFileAndRefusesNone) {
  write_file(folder / "run.toml", "inputs = ['" + clip + "']\nduration = 0.08");
  EXPECT_EQ(
      Pipeline({}, on_cpu().load(folder / "run.toml")).run([](const Result&) {}).at(0).frames(), 2);
  EXPECT_THROW(Pipeline({}).run(), UsageError);
  EXPECT_THROW(Pipeline({clip + '\0'}), UsageError);
  EXPECT_THROW(Pipeline({clip}, on_cpu().set("output", clip).set("overwrite", "true")).run(),
               UsageError);
}

}  // namespace
}  // namespace pulvinar::test
