#include <cstring>
#include <set>
#include <sstream>

#include "cli/program_test.h"
#include "cli/signal_text.h"
#include "core/error.h"
#include "reference/scenes.h"
#include "support/source_tree.h"

namespace pulvinar::test {
namespace {

using testing::HasSubstr;

class OperatorCommands : public ProgramTest {
 protected:
  /// A grey image of one scene, from column `left` on.
  static void write_view(const std::string& path, int left) {
    static const reference::Grid scene = reference::still_life({200, 100}, 3);
    std::string bytes = "P5 140 100 255\n";
    for (int i = 0; i < 140 * 100; ++i) {
      bytes += static_cast<char>(
          static_cast<int>(std::clamp(scene(left + i % 140, i / 140), 0.0, 255.0)));
    }
    write_file(path, bytes);
  }

  static double number_at(const std::string& json, const std::string& pointer) {
    return std::stod(json_at(json, pointer));
  }
};

TEST_F(OperatorCommands, EdgesAreWhiteOnBlackAndCounted) {
  write_view("a.pgm", 0);
  const std::string record = succeed("pulvinar edges a.pgm -o out.png --json").out;
  const std::string pixels = decode_frames("out.png", "gray");
  const auto white = std::ranges::count(pixels, '\xFF');
  EXPECT_GT(white, 100);
  EXPECT_EQ(number_at(record, "/stages/edges/pixels"), white);
  EXPECT_EQ(std::ranges::count(pixels, '\0'), 140 * 100 - white);
  EXPECT_THAT(record, testing::Not(HasSubstr("peak")));
  succeed("pulvinar edges a.pgm -o out.json");
  EXPECT_EQ(read_file("out.json"), record);
  EXPECT_THAT(succeed("pulvinar lines a.pgm").err, HasSubstr("wrote a.lines.png"));
}

TEST_F(OperatorCommands, AFilterComesFromAFlagOrAConfig) {
  write_y4m("in.y4m");
  write_file("a.toml", R"(stages = ['filter chain="invert | invert"'])");
  succeed(
      "pulvinar filter in.y4m --config a.toml -o same.y4m && pulvinar filter in.y4m --config "
      "a.toml --chain 1 -o white.y4m && "
      "pulvinar filter in.y4m -o dim.y4m");
  const std::string original = decode_frames("in.y4m", "gray");
  EXPECT_TRUE(decode_frames("same.y4m", "gray") == original);
  EXPECT_TRUE(decode_frames("white.y4m", "gray") == std::string(original.size(), '\xFF'));
  EXPECT_FALSE(decode_frames("dim.y4m", "gray") == original);
  expect_error("pulvinar filter in.y4m --chain 'blur | v **'", 2, "at character 11: expected");
  expect_error("pulvinar run in.y4m --stages edges --stages lines", 2, "given twice");
}

TEST_F(OperatorCommands, TwoViewsAreMatchedRegisteredAndStitched) {
  write_view("a.pgm", 0);
  write_view("b.pgm", 40);
  const std::string matches =
      succeed("pulvinar features a.pgm --match b.pgm --count 100 -o both.png --json").out;
  EXPECT_NEAR(number_at(matches, "/matches/0/first/x") - number_at(matches, "/matches/0/second/x"),
              40, 0.5);
  const std::string found =
      succeed("pulvinar register a.pgm b.pgm --count 200 --json -o warped.png").out;
  EXPECT_NEAR(number_at(found, "/homography/0/2"), -40, 0.1);
  EXPECT_EQ(decode_frames("warped.png", "gray").substr(140 * 50, 90),
            decode_frames("b.pgm", "gray").substr(140 * 50, 90));
  EXPECT_EQ(succeed("pulvinar stitch a.pgm b.pgm --count 200 -o wide.png").out,
            "180x100, of 2 views\n");

  write_y4m("other.y4m", 1);
  expect_error("pulvinar register a.pgm other.y4m --count 200", 1, "too few corners");
  expect_error("pulvinar stitch a.pgm other.y4m --count 200 -o none.png", 1,
               "frame 1 shares too few corners");
  expect_error("pulvinar stitch a.pgm -o wide.png", 1, "exists");
  expect_error("touch w7.png; pulvinar stitch a.pgm -o w%d.png", 1, "w7.png already exists");
  expect_error("pulvinar register a.pgm b.pgm -yo b.pgm", 2, "input");
}

TEST_F(OperatorCommands, StereoWritesItsRowsFromTheBottomUp) {
  write_view("left.pgm", 0);
  write_view("near.pgm", 9);
  write_view("far.pgm", 2);
  const std::size_t half = read_file("far.pgm").size() - 140 * 50;
  write_file("right.pgm",
             read_file("far.pgm").substr(0, half) + read_file("near.pgm").substr(half));
  succeed("pulvinar stereo left.pgm right.pgm --max-disparity 16 -o left.pfm");
  const std::string header = "Pf\n140 100\n-1.0\n";
  const std::string bytes = read_file("left.pfm");
  ASSERT_EQ(bytes.size(), header.size() + 4 * 140 * 100);
  ASSERT_THAT(bytes, testing::StartsWith(header));
  std::vector<float> values(140 * 100);
  std::memcpy(values.data(), &bytes[header.size()], 4 * values.size());
  EXPECT_NEAR(values[140 * 10 + 70], 9, 0.5);
  EXPECT_NEAR(values[140 * 90 + 70], 2, 0.5);

  write_y4m("small.y4m", 1);
  expect_error("pulvinar stereo left.pgm small.y4m -o a.png", 1, "give two of one size");
  expect_error("pulvinar stereo left.pgm right.pgm -o a.txt", 2, "end the name in .pfm, ");
}

TEST_F(OperatorCommands, StereoAndRegisterTakeVideosFrameByFrame) {
  for (int frame = 0; frame < 3; ++frame) {
    write_view(fmt::format("left{}.pgm", frame), 10 * frame);
    write_view(fmt::format("right{}.pgm", frame), 10 * frame + 4);
  }
  const std::string stereo = "pulvinar stereo left%d.pgm right%d.pgm --max-disparity 8 ";
  EXPECT_EQ(json_at(succeed(stereo + "--json -o depth.mp4").out, "/frames"), "3");
  EXPECT_EQ(probe_frame_times("depth.mp4").size(), 3);
  EXPECT_THAT(succeed(stereo + "-o one.png").err, HasSubstr("stopping after 1 frame"));
  for (const char* views : {"left%d.pgm right0.pgm", "left0.pgm right%d.pgm"}) {
    EXPECT_THAT(succeed(fmt::format("pulvinar stereo {} --max-disparity 8 -yo a.pfm", views)).err,
                HasSubstr("stopping after 1 frame, as one view has no more"));
  }
  EXPECT_EQ(succeed("pulvinar flow left%d.pgm right%d.pgm -o -").out,
            succeed("pulvinar flow left0.pgm right0.pgm -o -").out);
  const std::string steps = succeed("pulvinar register left%d.pgm --count 200 --coarse --json").out;
  EXPECT_NEAR(number_at(steps, "/steps/1/homography/0/2"), -10, 0.5);
  expect_error("pulvinar edges left%d.pgm -o all.json", 2, "end the output's name in .jsonl");
  expect_error("pulvinar features left0.pgm --match left1.pgm --start 5", 2,
               "--match takes one input");
  EXPECT_THAT(succeed("pulvinar edges left0.pgm --stages 'lines name=edges' --json").out,
              HasSubstr("edges2"));
}

TEST_F(OperatorCommands, AChirpIsFoundInASound) {
  ffmpeg("-f lavfi -i aevalsrc=0|0.8*sin(2*PI*(1000+10000*t)*t):s=8000:d=0.06", "up.wav");
  const std::string found = succeed("pulvinar chirplet up.wav --json -o chart.png").out;
  EXPECT_NEAR(number_at(found, "/chirps/0/rate"), 20'000, 1000);  // The grid's step is 15,625.
  EXPECT_NEAR(number_at(found, "/chirps/0/frequency"),
              1000 + 20'000 * number_at(found, "/chirps/0/time"), 5);
  EXPECT_NEAR(number_at(found, "/chirps/0/amplitude"), 0.4, 0.02);
  EXPECT_EQ(probe_tracks("chart.png").at(0).at("width"), "1200");
  write_file("bad.wav", "no sound");
  expect_error("pulvinar chirplet bad.wav", 1, "bad.wav: cannot open it as sound");
  expect_error("seq 5 | pulvinar chirplet -", 2, "has 5 samples");
}

TEST_F(OperatorCommands, ReportsKeepTheFieldsOfVersion1) {
  const auto fields_of = [](const std::string& json) {
    std::set<std::string> names;
    for (auto end = json.find("\":"); end != std::string::npos; end = json.find("\":", end + 1)) {
      const std::size_t start = json.rfind('"', end - 1) + 1;
      names.insert(json.substr(start, end - start));
    }
    return names;
  };
  write_view("a.pgm", 0);
  write_view("b.pgm", 40);
  std::istringstream fixture(read_file(source_path("tests/fixtures/operators_v1.jsonl")));
  for (const char* command :
       {"lines a.pgm --length 0.1 --stages 'edges ! features count=1 descriptors'",
        "features a.pgm --match b.pgm --count 100", "register a.pgm b.pgm --count 200 --coarse",
        "stitch a.pgm -o a.json --count 200", "stereo a.pgm a.pgm --max-disparity 1 -o b.json",
        "chirplet <(seq 40)"}) {
    std::string expected;
    ASSERT_TRUE(std::getline(fixture, expected));
    EXPECT_THAT(fields_of(succeed(fmt::format("pulvinar {} --json", command)).out),
                testing::IsSupersetOf(fields_of(expected)))
        << command;
  }
}

TEST(SignalText, IsReadAsSpreadsheetsSaveItOrRefusedWithTheLine) {
  EXPECT_THAT(cli::parse_signal("\xEF\xBB\xBFvolts\r\n1.5\r\n\r\n -2e-1 # low\r+3", "a"),
              testing::ElementsAre(1.5F, -0.2F, 3));
  for (const auto& [text, cause] :
       {std::pair{"1\n2,5", "a:2: '2,5' is not a finite number; give one column, with a point"},
        {"0 1\n", "a:1: '0 1' is not a finite number; give one column"},
        {"1\nnan", "a:2"},
        {"1e99", "a:1"},
        {"a\nb", "a:2"}}) {
    EXPECT_THAT([input = text] { cli::parse_signal(input, "a"); },
                testing::ThrowsMessage<Error>(HasSubstr(cause)));
  }
}

}  // namespace
}  // namespace pulvinar::test
