#include "stream/jobs/plan.h"

#include <gmock/gmock.h>
#include <sys/stat.h>

#include "core/error.h"
#include "core/limits.h"
#include "stream/jobs/names.h"
#include "stream/jobs/unfinished.h"
#include "support/scratch_folder.h"

namespace pulvinar::stream {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;

/// Works in an empty current folder.
class Planning : public testing::Test {
 protected:
  void SetUp() override { fs::current_path(folder_.path()); }
  void TearDown() override { fs::current_path(before_); }

  static void touch(std::initializer_list<fs::path> files) {
    for (const fs::path& file : files) {
      fs::create_directories(fs::absolute(file).parent_path());
      test::write_file(file, "x");
    }
  }

  [[nodiscard]] std::vector<std::string> planned(std::string Job::*field) const {
    std::vector<std::string> values;
    for (const Job& job : make_plan(settings).jobs) values.push_back(job.*field);
    return values;
  }

  template <class Kind = UsageError>
  void expect_refusal(const std::string& cause) const {
    EXPECT_THAT([&] { make_plan(settings); }, testing::ThrowsMessage<Kind>(HasSubstr(cause)));
  }

  options::Settings settings;

 private:
  fs::path before_ = fs::current_path();
  test::ScratchFolder folder_;
};

TEST_F(Planning, AFolderGivesItsMediaInOrder) {
  touch({"in/b.MOV", "in/a.mp4", "in/c.png", "in/notes.txt", "in/._a.mp4", "in/deeper/d.mp4"});
  settings.inputs = {"in"};
  settings.output = "out/{name}/{stream}.mp4";
  EXPECT_THAT(planned(&Job::input), ElementsAre("in/a.mp4", "in/b.MOV", "in/c.png"));
  EXPECT_THAT(planned(&Job::video_output),
              ElementsAre("out/a/0.mp4", "out/b/1.mp4", "out/c/2.mp4"));
  EXPECT_TRUE(fs::is_directory("out/c"));
}

TEST_F(Planning, AWildcardExpandsUnlessAFileHasThatName) {
  touch({"a1.mp4", "a2.mp4", "b?.mp4", "b1.mp4"});
  settings.inputs = {"a*.mp4", "b?.mp4", "missing*.mp4"};
  settings.meta = "-";
  EXPECT_THAT(planned(&Job::input), ElementsAre("a1.mp4", "a2.mp4", "b?.mp4", "missing*.mp4"));
}

TEST_F(Planning, NothingToReadIsAnError) {
  expect_refusal("no input");
  touch({"in/notes.txt"});
  settings.inputs = {"in"};
  expect_refusal<Error>("no video or image in in");
}

TEST_F(Planning, WithNoOutputAFileGetsOneInTheCurrentFolder) {
  settings.inputs = {"in/a.mov", "in/b.JPG", "shots/%04d.png"};
  EXPECT_THAT(planned(&Job::video_output),
              ElementsAre("a.saliency.mp4", "b.saliency.png", "shots.saliency.mp4"));
  settings.inputs = {"rtsp://me:hunter2@camera/live"};
  expect_refusal("no output for rtsp://me:***@camera/live");
  settings.serve.emplace();
  EXPECT_THAT(planned(&Job::video_output), ElementsAre(""));
}

TEST_F(Planning, SeveralInputsShareOnlyMetadata) {
  settings.inputs = {"a.mp4", "b.mp4"};
  settings.meta = "all.jsonl";
  EXPECT_THAT(planned(&Job::meta_output), ElementsAre("all.jsonl", "all.jsonl"));
  settings.maps = "all.npy";
  expect_refusal("cannot share --maps");
  settings.output = "-";
  expect_refusal("cannot share --output");
}

TEST_F(Planning, NamesThatCollideKeepTheirExtensionsOrAreRefused) {
  settings.inputs = {"IMG_1.JPG", "IMG_1.MOV", "IMG_2.MOV"};
  settings.meta = "{name}.jsonl";
  EXPECT_THAT(planned(&Job::meta_output),
              ElementsAre("IMG_1.JPG.jsonl", "IMG_1.MOV.jsonl", "IMG_2.jsonl"));
  settings.inputs = {"a/x.mp4", "b/x.mp4"};
  expect_refusal("a/x.mp4 and b/x.mp4 would both be written");
}

TEST_F(Planning, AnOutputThatIsAnInputIsRefusedHoweverItIsSpelled) {
  touch({"in/a.mp4", "f0001.png"});
  fs::create_symlink("in/a.mp4", "soft.mp4");
  fs::create_hard_link("in/a.mp4", "hard.mp4");
  fs::create_directory_symlink("in", "alias");
  settings.inputs = {"in/a.mp4"};
  settings.overwrite = true;
  for (const char* name : {"in/../in/a.mp4", "soft.mp4", "hard.mp4", "alias/{name}.mp4"}) {
    settings.output = name;
    expect_refusal("is the input in/a.mp4");
  }
  settings.inputs = {"f0001.png"};
  settings.output = "f%04d.png";
  expect_refusal("is the input");
  std::swap(settings.inputs[0], settings.output);
  expect_refusal("is the input");
}

TEST_F(Planning, TwoOutputsCannotShareAPlace) {
  settings.inputs = {"a.mp4"};
  fs::create_directory_symlink(".", "here");
  fs::create_symlink("x", "dangling");
  settings.meta = "x";
  for (const char* name : {"./x", "here/x", "dangling"}) {
    settings.maps = name;
    expect_refusal("--meta and --maps would both write");
  }
  settings.meta = settings.maps = "-";
  expect_refusal("standard output");
  settings.meta = settings.maps = "/dev/null";
  EXPECT_EQ(make_plan(settings).jobs.size(), 1U);
}

TEST_F(Planning, AnExistingOutputNeedsOverwriteButAFifoDoesNot) {
  touch({"old.jsonl"});
  ASSERT_EQ(mkfifo("fifo", S_IRWXU), 0);
  settings.inputs = {"a.mp4"};
  settings.meta = "fifo";
  EXPECT_FALSE(make_plan(settings).overwrite);
  settings.meta = "old.jsonl";
  expect_refusal<Error>("old.jsonl already exists; pass --overwrite");
  settings.overwrite = true;
  EXPECT_TRUE(make_plan(settings).overwrite);
}

TEST_F(Planning, AnOutputNeedsAFolderAndMustNotBeOne) {
  settings.inputs = {"a.mp4"};
  settings.output = "nowhere/a.mp4";
  expect_refusal<Error>("create its folder");
  settings.output = ".";
  expect_refusal("'./{name}.mp4'");
}

TEST_F(Planning, SkipsOnlyInputsWhoseOutputsAllExist) {
  touch({"a.npy", "a.jsonl"});
  settings.inputs = {"a.mp4", "b.mp4"};
  settings.meta = "{name}.jsonl";
  settings.maps = "{name}.npy";
  expect_refusal<Error>("--skip-existing");
  settings.skip_existing = true;
  const Plan plan = make_plan(settings);
  ASSERT_EQ(plan.jobs.size(), 1U);
  EXPECT_EQ(plan.jobs[0].stream, 1);
  EXPECT_EQ(plan.skipped.size(), 1U);

  touch({"b.npy"});
  expect_refusal<Error>("b.npy already exists, but not every output");
  settings.overwrite = true;
  EXPECT_THAT(planned(&Job::input), ElementsAre("b.mp4"));
  settings.meta = "a.jsonl";
  expect_refusal("which all inputs share");
}

TEST_F(Planning, AnUnfinishedOutputIsMadeAgain) {
  settings.inputs = {"a.mp4"};
  settings.meta = "a.jsonl";
  const Job job = make_plan(settings).jobs[0];
  touch({"a.jsonl"});
  mark_started(job.meta_output, {});
  expect_refusal<Error>("already exists");
  settings.skip_existing = true;
  const Plan plan = make_plan(settings);
  EXPECT_EQ(plan.jobs.size(), 1U);
  EXPECT_TRUE(plan.overwrite);
}

TEST_F(Planning, ResultsBesideTheirInputsAreNotTakenForInputs) {
  touch({"a.mp4", "a.saliency.mp4", "b.mp4"});
  settings.inputs = {"."};
  settings.skip_existing = true;
  EXPECT_THAT(planned(&Job::input), ElementsAre("./b.mp4"));
  settings.overwrite = true;
  expect_refusal("is the input");
}

TEST_F(Planning, TooManyInputsAreRefused) {
  settings.meta = "-";
  settings.inputs = {"-", "-"};
  expect_refusal("only once");
  settings.inputs.assign(limits::kLiveInputs + 1, "rtsp://camera/live");
  expect_refusal("live inputs");
  settings.inputs.assign(limits::kInputs + 1, "a.mp4");
  expect_refusal("more than 100000 inputs");
}

TEST(InputNames, HoldNoPasswordAndNoSlash) {
  const auto name = [](const char* input) { return name_of(media::locate_input(input)); };
  EXPECT_EQ(name("rtsp://me:p@ss/w@10.0.0.2:554/live/1?token=abc"), "10.0.0.2-554-live-1");
  EXPECT_EQ(name("https://host.example/a/clip.mp4"), "host.example-a-clip");
  EXPECT_EQ(name("shots/frame_%04d.png"), "frame");
  EXPECT_EQ(name("a/50% v1.2.mp4"), "50% v1.2");
  EXPECT_EQ(name("-"), "stdin");
  EXPECT_EQ(name("a/...mp4"), "input");
}

TEST(Templates, FillKnownFieldsOnce) {
  EXPECT_EQ(fill_template("{stream}-{name}{{name}}{1}{", "{stream}", 4), "4-{stream}{name}{1}{");
  EXPECT_FALSE(is_template("{{name}}.mp4"));
  EXPECT_THROW(is_template("{nmae}.mp4"), UsageError);
}

}  // namespace
}  // namespace pulvinar::stream
