#include <filesystem>

#include "gst/element_test.h"
#include "support/clips.h"
#include "support/process.h"

namespace pulvinar::gst {
namespace {

const std::string kSink = " ! appsink name=sink sync=false ";

class PipelinesTest : public ElementTest {
 protected:
  static std::string source(int frames, const std::string& pattern = "ball") {
    return "videotestsrc pattern=" + pattern + " num-buffers=" + std::to_string(frames) +
           " ! video/x-raw,format=I420,width=96,height=64,framerate=25/1 ! ";
  }

  static void seek(Launch& pipeline, double rate, int first, int end) {
    ASSERT_TRUE(gst_element_seek(pipeline.get(), rate, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
                                 GST_SEEK_TYPE_SET, first * kFrameTime, GST_SEEK_TYPE_SET,
                                 end * kFrameTime));
  }

  static auto maps_of(const Buffers& buffers) {
    std::vector<std::vector<float>> maps;
    for (const Owned<GstBuffer>& buffer : buffers) maps.push_back(map_of(buffer));
    return maps;
  }

  static std::ptrdiff_t open_files() {
    return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
  }

  test::ScratchFolder folder;
};

TEST_F(PipelinesTest, MapsRecordsAndPicturesEqualTheCommandLines) {
  const std::string clip = test::make_clip(folder / "in.y4m", {.size = {96, 64}, .frames = 9});
  for (const auto& [model, delay] : {std::pair{"gaze", "0"}, {"classic", "3"}}) {
    const test::Outcome run = test::run_program(
        {"pulvinar", "run", clip, "-y", "--devices", "cpu", "--size", "64", "--model", model,
         "--meta", "-", "--maps", folder / "maps.npy", "-o", folder / "out.y4m"});
    ASSERT_EQ(run.status, 0) << run.err;

    Launch pipeline("filesrc location=" + clip + " ! y4mdec ! " + kElement + "model=" + model +
                    " frame-delay=" + delay + kSink);
    std::string records;
    std::string maps;
    std::string video;
    for (const Owned<GstBuffer>& buffer : pipeline.play()) {
      records += json_of(buffer) + "\n";
      maps += bytes_of(gst_value_get_buffer(gst_structure_get_value(record_of(buffer), "map")));
      video += "FRAME\n" + bytes_of(buffer.get());
    }
    const auto after_header = [this](const char* name) {
      const std::string file = test::read_file(folder / name);
      return file.substr(file.find('\n') + 1);
    };
    EXPECT_EQ(records, run.out);
    EXPECT_TRUE(maps == after_header("maps.npy")) << model;
    EXPECT_TRUE(video == after_header("out.y4m")) << model;
  }
}

TEST_F(PipelinesTest, AfterASeekNothingOfThePastRemains) {
  const std::string description = source(-1) + kElement + "frame-delay=2" + kSink + "max-buffers=2";
  Launch used(description);
  used.reach(GST_STATE_PLAYING);
  for (int first = 0; first < 100; first += 10) seek(used, 1, first, 1000);
  seek(used, 1, 20, 25);
  const Buffers forwards = used.play();
  EXPECT_THAT(numbers_of(forwards), testing::IsSupersetOf({20, 21, 22, 23, 24}));
  EXPECT_EQ(numbers_of(forwards).at(0), 20);

  ElementHarness fresh;
  Launch plain(source(-1) + "identity" + kSink + "max-buffers=2");
  plain.reach(GST_STATE_PAUSED);
  seek(plain, 1, 20, 25);
  for (Owned<GstBuffer>& buffer : plain.play()) fresh.push(std::move(buffer));
  EXPECT_TRUE(maps_of(forwards) == maps_of(fresh.output()));

  seek(used, -1, 0, 4);
  const std::vector<int> backwards = numbers_of(used.play());
  EXPECT_GE(backwards.size(), 4);
  EXPECT_TRUE(std::ranges::is_sorted(backwards, std::greater()));
  EXPECT_EQ(used.error(), "");
}

TEST_F(PipelinesTest, SeveralAtOnceGiveWhatEachDoesAlone) {
  const std::vector<std::string> branches{
      source(8) + kElement, source(8, "smpte horizontal-speed=2") + kElement + "frame-delay=2",
      source(8, "zone-plate kt=8 kx2=9") + kElement + "model=classic size=48"};
  std::string all;
  for (std::size_t index = 0; index < branches.size(); ++index) {
    all += branches[index] + " ! appsink sync=false name=sink" + std::to_string(index) + " ";
  }
  Launch together(all);
  for (std::size_t index = 0; index < branches.size(); ++index) {
    const Buffers shared = together.play(("sink" + std::to_string(index)).c_str());
    const Buffers alone = Launch(branches[index] + kSink).play();
    ASSERT_EQ(shared.size(), 8);
    EXPECT_TRUE(maps_of(shared) == maps_of(alone)) << index;
    EXPECT_EQ(json_of(shared.back()), json_of(alone.back()));
  }
}

TEST_F(PipelinesTest, TwoHundredStateCyclesLoseNothing) {
  Launch pipeline(source(-1) + kElement + "model=classic size=32 frame-delay=1 post-messages=true" +
                  kSink + "max-buffers=1");
  const auto cycle = [&](int number) {
    pipeline.reach(number % 2 == 0 ? GST_STATE_PLAYING : GST_STATE_PAUSED);
    if (number % 3 == 0) {
      pipeline.reach(GST_STATE_READY);
      pipeline.reach(GST_STATE_PAUSED);
    }
    ASSERT_EQ(pipeline.error(), "");
    pipeline.reach(GST_STATE_NULL);
  };
  cycle(0);
  const std::ptrdiff_t files = open_files();
  for (int number = 1; number <= 200; ++number) cycle(number);
  EXPECT_EQ(open_files(), files);
}

TEST_F(PipelinesTest, TheTracerWouldSeeALeak) {
  gst_buffer_new();
  EXPECT_THAT(collect_leaks(), testing::ElementsAre("GstBuffer"));
}

}  // namespace
}  // namespace pulvinar::gst
