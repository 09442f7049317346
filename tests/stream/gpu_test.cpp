#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "stream/harness.h"
#include "support/clips.h"

namespace pulvinar::stream {
namespace {

using testing::HasSubstr;

constexpr double kRounding = 1e-5;
constexpr double kBetweenBackEnds = 0.02;

/// Lists of devices on one GPU, and on several where the machine has them.
class GpuTest : public RunTest, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    const devices::GpuInventory inventory = devices::list_gpus();
    if (!inventory.problem.empty()) GTEST_SKIP() << inventory.problem;
    for (const devices::DeviceId id : devices::parse_device_list(GetParam())) {
      if (id.ordinal >= std::ssize(inventory.gpus)) GTEST_SKIP() << "there is no " << to_string(id);
    }
    settings.size = Size{160, 96};
    input = clip("in.mp4", 120, {320, 192}, true);
  }

  static bool mixed() { return GetParam().find("cpu") != std::string::npos; }

  static void expect_close(const Job& got, const Job& wanted) {
    EXPECT_EQ(column(got.meta_output, "time"), column(wanted.meta_output, "time"));
    const std::vector<float> maps = read_maps(got.maps_output);
    const std::vector<float> wanted_maps = read_maps(wanted.maps_output);
    ASSERT_EQ(maps.size(), wanted_maps.size());
    double error = 0;
    double energy = 0;
    for (std::size_t index = 0; index < maps.size(); ++index) {
      error += std::pow(maps[index] - wanted_maps[index], 2);
      energy += std::pow(wanted_maps[index], 2);
    }
    EXPECT_LT(std::sqrt(error / energy), mixed() ? kBetweenBackEnds : kRounding);
    if (error == 0) expect_same(got, wanted);
  }

  void check(options::Placement placement, int streams, bool video) {
    std::vector<Job> jobs = several(streams, {input});
    for (Job& one : jobs) one.video_output = video ? folder / (one.name + ".mp4") : "";
    settings.placement = placement;
    for (const StreamResult& result : run(jobs, open(GetParam())).jobs) {
      ASSERT_EQ(result.outcome, Outcome::done) << result.error;
    }
    EXPECT_THAT(log(), testing::Not(HasSubstr("moving on")));
    EXPECT_THAT(log(), testing::Not(HasSubstr("one decoder fewer")));
    for (const Job& one : jobs) {
      expect_close(one, reference(one, "cuda:0"));
      if (!video) continue;
      EXPECT_EQ(test::probe_frame_times(one.video_output).size(), 120);
    }
  }

  void expect_video_as_on_cpu(Size size, int levels) {
    settings.output_size = size;
    const auto frames_on = [&](const std::string& devices, const std::string& name) {
      Job one = job(input, name);
      one.video_output = folder / (name + ".y4m");
      EXPECT_EQ(run({one}, open(devices)).jobs[0].outcome, Outcome::done);
      return test::decode_frames(one.video_output, "yuv420p");
    };
    const auto scaled = frames_on(GetParam(), "scaled");
    EXPECT_EQ(scaled.size(), 120 * size.area() * 3 / 2);
    EXPECT_TRUE(std::ranges::equal(scaled, frames_on("cpu", "wanted"), [=](auto a, auto b) {
      return std::abs(static_cast<std::uint8_t>(a) - static_cast<std::uint8_t>(b)) <= levels;
    }));
  }

  std::string input;
};

TEST_P(GpuTest, ReframesAndEncodes) {
  for (const options::Product product : {options::Product::reframed, options::Product::encoded}) {
    settings.product = product;
    settings.overwrite = true;
    check(options::Placement::pathways, 1, true);
  }
}

TEST_P(GpuTest, ScalesItsVideoAsTheCpuDoes) {
  settings.view = models::View::picture;
  expect_video_as_on_cpu({250, 90}, 1);
}

TEST_P(GpuTest, ComposesALayoutAsTheCpuDoes) {
  settings.product = options::Product::reframed;
  settings.layout = options::LayoutChoice::fit;
  expect_video_as_on_cpu({180, 320}, 3);  // The backdrop is rounded three times.
}

TEST_P(GpuTest, StagesGiveTheSameOnEachDevice) {
  const std::vector<devices::DeviceId> ids = devices::parse_device_list(GetParam());
  const auto frames_with = [&](std::string_view name, const std::array<std::string, 3>& pins) {
    settings.stages = options::parse_stages(
        fmt::format("filter chain=invert device={} ! edges device={} ! edges sharp device={}",
                    pins[0], pins[1], pins[2]));
    Job one = job(input, std::string(name));
    one.video_output = folder / (one.name + ".y4m");
    EXPECT_EQ(run({one}, open(GetParam())).jobs[0].outcome, Outcome::done);
    return std::pair(column(one.meta_output, "pixels"), test::read_file(one.video_output));
  };
  settings.view = models::View::picture;
  const std::string first = to_string(ids.front());
  const std::string last = to_string(ids.back());
  const auto together = frames_with("together", {last, last, last});
  EXPECT_THAT(together.first,
              testing::AllOf(testing::SizeIs(120), testing::Each(testing::Gt(100))));
  EXPECT_TRUE(frames_with("apart", {last, first, to_string(ids[1])}) == together);
}

TEST_P(GpuTest, Pathways) {
  check(options::Placement::pathways, 1, true);
}

TEST_P(GpuTest, PathwaysAfterSoftwareDecoding) {
  settings.decoder = media::DecoderChoice::software;
  check(options::Placement::pathways, 1, false);
}

TEST_P(GpuTest, Streams) {
  check(options::Placement::streams, 5, false);
}

TEST_P(GpuTest, Segments) {
  check(options::Placement::segments, 1, false);
  EXPECT_THAT(log(), HasSubstr("placement: segments ("));
}

TEST_P(GpuTest, SegmentsToVideo) {
  check(options::Placement::segments, 1, true);
}

TEST_P(GpuTest, PacedWithAPreview) {
  settings.serve.emplace();
  settings.realtime = true;
  Running running({job(input, "out")}, settings, open(GetParam()));
  std::optional<Preview> preview;
  ASSERT_TRUE(eventually([&] { return (preview = running.monitor().preview(0)).has_value(); }));
  const ImageView<std::uint8_t> luma = preview->picture.picture.luma;
  EXPECT_GT(*std::max_element(luma.row(96), luma.row(96) + 320), 64);
  EXPECT_EQ(running.stop().jobs.at(0).outcome, Outcome::interrupted);
}

INSTANTIATE_TEST_SUITE_P(On, GpuTest,
                         testing::Values("cuda:0,cuda:0,cuda:0", "cpu,cuda:0", "cuda:0,cpu,cuda:0",
                                         "cuda:0,cuda:1"),
                         [](const auto& list) {
                           std::string name = list.param;
                           std::erase(name, ':');
                           std::ranges::replace(name, ',', '_');
                           return name;
                         });

}  // namespace
}  // namespace pulvinar::stream
