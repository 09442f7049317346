// Data sets of stills and in DHF1K's layout, and maps that are given.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "media/grey_image.h"
#include "support/clips.h"
#include "support/process.h"
#include "support/scratch_folder.h"

namespace pulvinar::test {
namespace {

using testing::HasSubstr;

class EvalLayouts : public testing::Test {
 protected:
  static constexpr int kFrames = 13;

  std::string place(const std::string& name) {
    std::filesystem::create_directories(std::filesystem::path(folder_ / name).parent_path());
    return folder_ / name;
  }

  /// Black, with a white square.
  void write_image(const std::string& name, int left, int top, int side = 1) {
    std::vector<float> values(std::size_t{128} * 72);
    for (int y = top; y < top + side; ++y) std::fill_n(&values[y * 128 + left], side, 1);
    media::GreyPngWriter writer(place(name), true);
    writer.write({values.data(), {128, 72}, 128});
    writer.commit();
  }

  /// Two clips, each also described by tables.
  void write_dhf1k() {
    std::string clips = "clip,file,width,height,fps,frames\n";
    for (const int clip : {1, 12}) {
      const std::string video = fmt::format("video/{:03}.AVI", clip);
      make_clip(place("dhf1k/" + video), {.size = {128, 72}, .frames = kFrames, .rate = 30});
      clips += fmt::format("{:04},../dhf1k/{},128,72,30,{}\n", clip, video, kFrames);
      std::string table = "start_ms,duration_ms,x,y\n";
      for (int frame = 0; frame < kFrames; ++frame) {
        write_image(fmt::format("dhf1k/annotation/{:04}/fixation/{:04}.png", clip, frame + 1),
                    7 * frame, 5 * clip);
        table += fmt::format("{},33,{}.5,{}.5\n", frame * 100 / 3, 7 * frame, 5 * clip);
      }
      write_file(place(fmt::format("tables/fixations/{:04}.csv", clip)), table);
    }
    write_file(place("tables/clips.csv"), clips);
  }

  Outcome run(const std::string& arguments) {
    return run_program(
        {"env", "-C", folder_.path(), "sh", "-c", "\"$0\" " + arguments,
         std::filesystem::read_symlink("/proc/self/exe").replace_filename("pulvinar")});
  }

  nlohmann::json report(const std::string& arguments) {
    const Outcome outcome = run("eval --json " + arguments);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return nlohmann::json::parse(outcome.out);
  }

  double nss(const std::string& arguments) { return report(arguments)["overall"]["model"]["nss"]; }

  ScratchFolder folder_;
};

TEST_F(EvalLayouts, Dhf1kScoresAsTheSameGazeInTables) {
  write_dhf1k();
  EXPECT_EQ(report("dhf1k --devices cpu")["overall"], report("tables --devices cpu")["overall"]);

  write_image("dhf1k/annotation/0012/fixation/0007.png", 0, 0, 40);
  std::filesystem::remove(place("dhf1k/video/001.AVI"));
  const Outcome outcome = run("eval dhf1k");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("0007.png is no map of fixations"));
  EXPECT_THAT(outcome.err, HasSubstr("0001: dhf1k/video has no video of its number"));
}

TEST_F(EvalLayouts, OurOwnMapsScoreTheSameFromFiles) {
  write_dhf1k();
  ASSERT_EQ(run("run dhf1k/video --devices cpu --maps 'npy/{name}.npy'").status, 0);
  ASSERT_EQ(run("run dhf1k/video --devices cpu --maps 'png/{name}/%d.png'").status, 0);
  const double direct = nss("dhf1k --devices cpu");
  EXPECT_EQ(nss("dhf1k --predictions npy"), direct);
  EXPECT_NEAR(nss("dhf1k --predictions png"), direct, 1e-4);
  EXPECT_EQ(probe_tracks(place("png/001/1.png"))[0]["pix_fmt"], "gray16be");
  EXPECT_THAT(run("run dhf1k/video/001.AVI --maps png/001/%d.png").err, HasSubstr("exists"));

  std::filesystem::remove(place("png/001/13.png"));
  EXPECT_THAT(run("eval dhf1k --predictions png").err,
              HasSubstr("png/001 has 12 frames, but the annotation says 13"));
  std::filesystem::resize_file(place("npy/001.npy"), 1000);
  write_file(place("npy/012.npy"), "no array");
  const std::string messages = run("eval dhf1k --predictions npy").err;
  EXPECT_THAT(messages, HasSubstr("001.npy is cut short"));
  EXPECT_THAT(messages, HasSubstr("012.npy is no array"));
  EXPECT_EQ(run("eval dhf1k --predictions npy --model classic").status, 2);
}

TEST_F(EvalLayouts, StillsAreReadFromAFolderOrAnArchive) {
  write_image("set/stimuli/a.png", 20, 20, 8);
  write_image("set/stimuli/b.png", 90, 40, 8);
  write_file(place("set/fixations.csv"), "image,x,y\na.png,24,24\nb.png,94,44\na.png,NaN,\n");
  const nlohmann::json unpacked = report("set --devices cpu");
  EXPECT_GT(unpacked["overall"]["model"]["nss"], 2);
  EXPECT_EQ(unpacked["clips"][0]["blinks"], 1);

  // 64 of the 9,216 cells are white, and the fixation is in one of them.
  EXPECT_NEAR(nss("set --predictions set/stimuli"), std::sqrt(9216.0 / 64 - 1), 1e-3);

  run_program({"tar", "-czf", place("set/stimuli.tar.gz"), "-C", place("set"), "--remove-files",
               "stimuli"});
  EXPECT_EQ(report("set --devices cpu"), unpacked);
  write_file(place("set/stimuli.tar.gz"), "no archive");
  EXPECT_THAT(run("eval set").err, HasSubstr("could not unpack"));
}

}  // namespace
}  // namespace pulvinar::test
