#include <gmock/gmock.h>

#include <atomic>
#include <filesystem>
#include <map>

#include "api/footage.h"
#include "devices/discovery.h"
#include "support/process.h"

namespace pulvinar::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;
using Findings = std::vector<std::string>;

class FunctionStage final : public Stage {
 public:
  using Work = std::function<Findings(const RgbPictures&, const std::vector<Result>&)>;
  explicit FunctionStage(Work work) : work_(std::move(work)) {}

  Findings process(const RgbPictures& pictures, const std::vector<Result>& results) override {
    return work_(pictures, results);
  }

 private:
  Work work_;
};

std::shared_ptr<Stage> stage_of(FunctionStage::Work work) {
  return std::make_shared<FunctionStage>(std::move(work));
}

std::string bytes_of(const RgbPictures& pictures, int index = 0) {
  const std::ptrdiff_t each = 3 * pictures.size.area();
  return {pictures.pixels.get() + index * each, pictures.pixels.get() + (index + 1) * each};
}

class UserStageTest : public testing::Test {
 protected:
  static constexpr int kFrames = 20;

  ScratchFolder folder;
  std::string clip = write_scene(folder / "a.y4m", kFrames);
};

TEST_F(UserStageTest, GetsEachFrameInOrderWithItsFindingsAndReachesTheRecords) {
  Transcript given;
  std::vector<std::string> pictures;
  const auto number = stage_of([&](const RgbPictures& batch, const std::vector<Result>& results) {
    EXPECT_LE(batch.count, 3);
    EXPECT_EQ(batch.count, results.size());
    Findings found;
    for (const Result& result : results) {
      given.add(result);
      pictures.push_back(bytes_of(batch, static_cast<int>(found.size())));
      found.push_back("{ \"n\" :\n" + std::to_string(result.frame()) + "}");
    }
    return found;
  });
  const auto silent = stage_of([](const RgbPictures&, const std::vector<Result>& results) {
    EXPECT_THAT(results[0].json(), HasSubstr(R"("number":{"n":)"));
    return Findings{};
  });
  Options options = on_cpu().set("stages", "edges");
  const Transcript without = transcript_of(Processor(options), kFrames);
  options.add_stage("number", number, {.batch = 3}).add_stage("silent", silent).keep_pixels();
  const auto reports =
      Pipeline({clip}, options.set("meta", folder / "a.jsonl")).run([&](const Result& result) {
        EXPECT_THAT(result.json(),
                    testing::EndsWith(R"(},"number":{"n":)" + std::to_string(result.frame()) +
                                      R"(},"silent":null}})"));
        EXPECT_EQ(result.pixels().count, 1);
      });
  EXPECT_EQ(reports.at(0).frames(), kFrames);
  EXPECT_EQ(given, without);
  EXPECT_THAT(read_file(folder / "a.jsonl"), HasSubstr(R"("number":{"n":19})"));

  Processor plain(on_cpu().keep_pixels());
  for (int index = 0; index < kFrames; ++index) {
    EXPECT_TRUE(pictures.at(index) == bytes_of(plain.process(SceneFrame(index).frame()).pixels()));
  }
}

TEST_F(UserStageTest, SeesWhatTheFiltersHaveMadeAndRunsWithNoReader) {
  int frames = 0;
  const auto check = stage_of([&](const RgbPictures& batch, const std::vector<Result>&) {
    frames += batch.count;
    EXPECT_EQ(bytes_of(batch).substr(0, 6), std::string("\0\0\0\0\0\0", 6));
    return Findings{};
  });
  Pipeline(
      {clip},
      on_cpu().set("stages", "filter chain=0").set("maps", "/dev/null").add_stage("check", check))
      .run();
  EXPECT_EQ(frames, kFrames);
}

TEST_F(UserStageTest, WhatGoesWrongInItFailsThatStreamWithAMessage) {
  const std::vector<std::pair<std::string, std::function<Findings(std::size_t)>>> faults{
      {"no weights", [](auto) -> Findings { throw std::runtime_error("no weights"); }},
      {"its GPU is full", [](auto) -> Findings { throw DeviceError("its GPU is full"); }},
      {"something other", [](auto) -> Findings { throw 7; }},
      {"it gave", [](std::size_t count) { return Findings(count + 1); }},
      {"not JSON", [](std::size_t count) { return Findings(count, "1}, {"); }}};
  const std::string other = write_scene(folder / "b.y4m", kFrames);
  for (const auto& [cause, fault] : faults) {
    const auto stage =
        stage_of([&work = fault](const RgbPictures&, const std::vector<Result>& results) {
          return results[0].stream() == 0 ? work(results.size()) : Findings{};
        });
    const Options options = on_cpu().set("meta", folder / "{name}.jsonl").set("overwrite", "true");
    const auto reports = Pipeline({clip, other}, Options(options).add_stage("mine", stage)).run();
    EXPECT_THAT(reports.at(0).error(),
                testing::AllOf(testing::StartsWith("the stage 'mine' failed: "), HasSubstr(cause)));
    EXPECT_EQ(reports.at(1).frames(), kFrames);
    EXPECT_FALSE(std::filesystem::exists(folder / "a.jsonl"));
  }
}

TEST_F(UserStageTest, AProcessorGoesOnAfterItHasThrown) {
  bool broken = true;
  Processor processor(on_cpu().add_stage("mine", stage_of([&](auto&, auto& results) {
                                           if (std::exchange(broken, false)) throw Error("not yet");
                                           return Findings{std::to_string(results[0].frame())};
                                         })));
  EXPECT_THAT([&] { processor.process(SceneFrame(0).frame()); },
              ThrowsMessage<Error>(HasSubstr("not yet")));
  EXPECT_THAT(processor.process(SceneFrame(1).frame()).json(), HasSubstr(R"("stages":{"mine":0})"));
}

TEST_F(UserStageTest, IsCalledByOneStreamAtATime) {
  for (const bool mix_streams : {false, true}) {
    std::atomic<int> inside = 0;
    std::map<int, std::int64_t> next;
    const auto stage = stage_of([&](const RgbPictures&, const std::vector<Result>& results) {
      EXPECT_EQ(++inside, 1);
      for (const Result& result : results) {
        EXPECT_EQ(result.frame(), next[result.stream()]++);
        EXPECT_TRUE(mix_streams || result.stream() == results[0].stream());
      }
      --inside;
      return Findings{};
    });
    Pipeline({clip, clip, clip}, on_cpu().add_stage("count", stage, {.mix_streams = mix_streams}))
        .run([](const Result&) {});
    EXPECT_THAT(next, testing::Each(testing::Pair(testing::_, kFrames)));
    EXPECT_EQ(stage.use_count(), 1) << "the library has let it go";
  }
}

TEST_F(UserStageTest, BadArgumentsAreRefused) {
  const auto stage = stage_of([](auto&, auto&) { return Findings{}; });
  EXPECT_THROW(Options().add_stage("two words", stage), UsageError);
  EXPECT_THROW(Options().add_stage("none", nullptr), UsageError);
  EXPECT_THROW(Options().add_stage("huge", stage, {.batch = 257}), UsageError);
  const Options twice = on_cpu().set("stages", "edges").add_stage("edges", stage);
  EXPECT_THAT([&] { Processor{twice}; }, ThrowsMessage<UsageError>(HasSubstr("two stages")));
  EXPECT_THROW(Pipeline({clip}, twice).run([](const Result&) {}), UsageError);
  EXPECT_THROW(std::ignore = Processor(on_cpu()).process(SceneFrame(0).frame()).pixels(),
               UsageError);
}

TEST_F(UserStageTest, TheExamplePrintsItsFindings) {
  const Outcome run = run_program({"focus_stage", clip});
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_THAT(run.out, testing::ContainsRegex(R"("stages":\{"focus":[1-9])"));
}

TEST(Pixels, AreTheColoursOfTheFrameInEveryFormat) {
  const SceneFrame original(0, PixelFormat::rgb, {63, 47});
  Processor processor(on_cpu().keep_pixels());
  const std::string back = bytes_of(processor.process(original.frame()).pixels());
  ASSERT_EQ(back.size(), original.bytes().size());
  for (std::size_t i = 0; i < back.size(); ++i) {
    ASSERT_NEAR(static_cast<std::uint8_t>(back[i]), static_cast<std::uint8_t>(original.bytes()[i]),
                2);
  }
  const auto of = [&](PixelFormat format) {
    return bytes_of(processor.process(SceneFrame(0, format, {63, 47}, 5).frame()).pixels());
  };
  EXPECT_TRUE(of(PixelFormat::nv12) == of(PixelFormat::i420));
}

TEST(Pixels, StayOnTheGpuUnlessTheHostAsksForThem) {
  if (usable_devices().front() != "cuda:0") GTEST_SKIP() << "there is no GPU";
  const ScratchFolder folder;
  const std::string clip = folder / "a.mp4";
  run_program({"pulvinar", "encode", write_scene(folder / "a.y4m", 9, {256, 192}), "-o", clip});
  const auto gpu = devices::open_device({devices::DeviceKind::cuda, 0});
  std::string on_gpu;
  const auto download = stage_of([&](const RgbPictures& batch, const std::vector<Result>&) {
    EXPECT_EQ(batch.cuda_device, 0);
    std::string bytes(3 * batch.size.area() * batch.count, 0);
    gpu->make_queue()->copy(bytes.data(), batch.pixels.get(), bytes.size());
    on_gpu += bytes;
    return Findings{};
  });
  std::string on_host;
  Pipeline({clip}, Options{{"devices", "cuda:0"}}.add_stage("download", download).keep_pixels())
      .run([&](const Result& result) { on_host += bytes_of(result.pixels()); });
  EXPECT_EQ(on_host.size(), 9 * 3 * 256 * 192);
  EXPECT_TRUE(on_gpu == on_host);
}

}  // namespace
}  // namespace pulvinar::test
