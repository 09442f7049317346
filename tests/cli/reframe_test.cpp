#include "cli/program_test.h"

namespace pulvinar::test {
namespace {

using testing::Each;
using testing::HasSubstr;
using testing::SizeIs;

using ReframeCommand = ProgramTest;

TEST_F(ReframeCommand, KeepsEveryFrameItsTimeAndTheSound) {
  make_clip("in.mp4", {.size{96, 64}, .frames = 30, .sound = true});
  succeed("pulvinar reframe in.mp4 --look-ahead 0.4 -o out.mp4 --meta path.jsonl");
  const TrackFields video = probe_tracks("out.mp4", "v").at(0);
  EXPECT_EQ(video.at("width") + "x" + video.at("height"), "36x64");
  EXPECT_EQ(probe_frame_times("out.mp4"), probe_frame_times("in.mp4"));
  EXPECT_EQ(probe_tracks("out.mp4", "a").at(0).at("nb_frames"),
            probe_tracks("in.mp4", "a").at(0).at("nb_frames"));
  EXPECT_THAT(field_of_each(read_file("path.jsonl"), "/crop/width"),
              testing::AllOf(SizeIs(30), Each("36")));
  EXPECT_EQ(succeed("pulvinar reframe in.mp4 --look-ahead 0.4 --meta -").out,
            read_file("path.jsonl"));
}

TEST_F(ReframeCommand, ShowsTheSubjectAtThePlaceThatTheRecordsName) {
  ffmpeg(
      "-f lavfi -i color=gray:s=160x64[a];testsrc2=s=24x24[b];[a][b]overlay=116:20 -pix_fmt "
      "yuv420p -frames:v 8",
      "in.y4m");
  const std::string records =
      succeed("pulvinar reframe in.y4m --aspect 1:1 --model classic -o out.y4m --meta -").out;
  const std::vector<std::string> corners = field_of_each(records, "/crop/x");
  ASSERT_THAT(corners, Each(corners.at(0)));
  EXPECT_GE(std::stoi(corners[0]), 116 + 24 - 64);
  EXPECT_TRUE(decode_frames("out.y4m", "yuv420p") ==
              decode_frames("in.y4m", "yuv420p", fmt::format("crop=64:64:{}:0", corners[0])));
}

TEST_F(ReframeCommand, NamesItsResultAndTakesAnImage) {
  make_clip("photo.png", {.frames = 1});
  EXPECT_THAT(succeed("pulvinar reframe photo.png --aspect 2").err,
              HasSubstr("wrote photo.reframed.png"));
  EXPECT_EQ(probe_tracks("photo.reframed.png").at(0).at("height"), "32");
}

TEST_F(ReframeCommand, AConfigFileHasTheKeysOfItsCommand) {
  write_y4m("a.y4m");
  write_file("square.toml", "aspect = '1:1'\n");
  const Outcome outcome = succeed("pulvinar reframe a.y4m --config square.toml --meta -");
  EXPECT_THAT(field_of_each(outcome.out, "/crop/width"), Each("48"));
  expect_error("pulvinar run a.y4m --config square.toml", 2, "unknown key 'aspect'");
  expect_error("pulvinar reframe a.y4m --view map", 2, "unknown option --view");
}

std::string shape_of(const std::string& file) {
  const TrackFields video = probe_tracks(file, "v").at(0);
  return fmt::format("{}x{} {}", video.at("width"), video.at("height"),
                     video.at("sample_aspect_ratio"));
}

/// The grey level at the centre of each of the first frame's rows and columns, row by row.
std::vector<int> grey_cells(const std::string& file, int columns, int rows) {
  const auto bytes =
      decode_frames(file, "gray", fmt::format("scale={}:{}:flags=neighbor", columns, rows));
  std::vector<int> levels;
  for (int i = 0; i < columns * rows; ++i) levels.push_back(static_cast<std::uint8_t>(bytes.at(i)));
  return levels;
}

TEST_F(ReframeCommand, DecodingAgainGivesWhatHoldingFramesDoes) {
  make_clip("in.mp4", {.size{96, 64}, .frames = 60, .sound = true});
  const std::string command = "pulvinar reframe in.mp4 --start 0.5 --duration 1.5 --fps 10 ";
  succeed(command + "-o twice.mkv --codec ffv1");
  succeed(command + "-o held.mkv --codec ffv1 --look-ahead 10");
  EXPECT_EQ(probe_frame_times("twice.mkv"), probe_frame_times("held.mkv"));
  EXPECT_TRUE(decode_frames("twice.mkv", "yuv420p") == decode_frames("held.mkv", "yuv420p"));
  const std::string sound = "ffmpeg -v error -i {}.mkv -vn -c copy -f framemd5 -";
  EXPECT_EQ(succeed(fmt::format(fmt::runtime(sound), "twice")).out,
            succeed(fmt::format(fmt::runtime(sound), "held")).out);
}

TEST_F(ReframeCommand, EveryCommandScalesToTheOutputSize) {
  make_clip("in.mp4", {.size{96, 64}, .frames = 3});
  succeed("pulvinar reframe in.mp4 -o a.mp4 --output-size 108x192");
  EXPECT_EQ(shape_of("a.mp4"), "108x192 1:1");
  EXPECT_THAT(field_of_each(succeed("pulvinar reframe in.mp4 --output-size 20x20 --meta -").out,
                            "/crop/width"),
              Each("64"));
  succeed("pulvinar run in.mp4 -o b.mp4 --output-size 48x32");
  EXPECT_EQ(shape_of("b.mp4"), "48x32 1:1");
  succeed("pulvinar encode in.mp4 -o c.mp4 --output-size 128x128");
  EXPECT_EQ(shape_of("c.mp4"), "128x128 3:2");
  expect_error("pulvinar reframe in.mp4 --output-size 64x64 --aspect 9:16", 2,
               "--output-size 64x64 is not in the shape 9:16");
}

TEST_F(ReframeCommand, WarnsOfASizeThatWasMeantForTheOutput) {
  write_y4m("in.y4m", 1);
  EXPECT_THAT(succeed("pulvinar reframe in.y4m -o a.mp4 --size 90x160").err,
              HasSubstr("for that of the video, use --output-size"));
  EXPECT_THAT(succeed("pulvinar reframe in.y4m -o b.mp4 --size 160").err,
              testing::Not(HasSubstr("--output-size")));
}

TEST_F(ReframeCommand, TrimsBarsOnlyOfAFile) {
  ffmpeg("-f lavfi -i color=gray:s=96x40:d=0.2 -vf pad=96:64:0:12 -pix_fmt yuv420p", "in.y4m");
  const std::string records =
      succeed("pulvinar reframe in.y4m --trim-bars --aspect 1 -o out.y4m --meta -").out;
  EXPECT_THAT(field_of_each(records, "/crop/y"), Each("14.0"));
  EXPECT_THAT(grey_cells("out.y4m", 1, 36), Each(testing::Gt(120)));
  expect_error("pulvinar reframe - --trim-bars --meta - < in.y4m", 1, "needs a file on disk");
}

TEST_F(ReframeCommand, DrawsEachLayoutOfAGivenPathAndItsPreview) {
  ffmpeg(
      "-f lavfi -i color=s=128x64,format=gray,geq=if(lt(X\\,64)\\,200\\,100) -frames:v 1 "
      "-pix_fmt yuvj444p",
      "in.y4m");
  const auto cells_for = [](const std::string& shot, const std::string& more, int columns,
                            int rows) {
    write_file("path.toml", "[[shot]]\n" + shot);
    succeed("pulvinar reframe in.y4m --path path.toml --output-size 72x128 -y -o out.png " + more);
    return grey_cells("out.png", columns, rows);
  };
  using testing::ElementsAre;
  using testing::Lt;
  EXPECT_THAT(cells_for("keys = [{x = 1}]", "", 2, 1), ElementsAre(100, 100));
  EXPECT_THAT(cells_for("keys = [{x = 0.25}]", "--preview", 2, 1), ElementsAre(200, 58));
  EXPECT_THAT(
      cells_for("layout = 'split'\npanes = [{x = 0.8, width = 0.3}, {x = 0.2, width = 0.3}]", "", 1,
                2),
      ElementsAre(100, 200));
  EXPECT_THAT(cells_for("layout = 'fit'", "", 2, 3),
              ElementsAre(Lt(115), Lt(65), 200, 100, Lt(115), Lt(65)));
}

TEST_F(ReframeCommand, ASavedPathGivesTheSameCropsAgain) {
  ffmpeg(
      "-f lavfi -i color=gray:s=256x64:d=8[a];testsrc2=s=20x20[b];[a][b]overlay=x="
      "if(lt(t\\,5)\\,10+30*t\\,20):y=20:shortest=1 -pix_fmt yuv420p",
      "in.y4m");
  for (const std::string more : {"", " --look-ahead 1"}) {
    const std::string planned =
        succeed(
            "pulvinar reframe in.y4m --model classic --aspect 1 --meta - -y --save-path p.toml" +
            more)
            .out;
    const std::string again =
        succeed("pulvinar reframe in.y4m --aspect 1 --meta - --path p.toml").out;
    const auto wanted = field_of_each(planned, "/crop/x");
    const auto got = field_of_each(again, "/crop/x");
    ASSERT_EQ(got.size(), 200);
    EXPECT_GT(std::stod(wanted[100]), std::stod(wanted[0]) + 50);
    for (std::size_t frame = 0; frame < got.size(); ++frame) {
      ASSERT_NEAR(std::stod(got[frame]), std::stod(wanted[frame]), 0.1) << frame << more;
    }
  }
  expect_error("pulvinar reframe in.y4m --save-path p.toml", 1, "p.toml already exists");
  expect_error("pulvinar reframe in.y4m --path p.toml --layout fit", 2, "--path says all");
  expect_error("pulvinar reframe in.y4m --path '{name}.toml'", 2, "in.toml");
  expect_error("pulvinar reframe in.y4m --path p.toml --meta p.toml -y", 2, "cannot write a .toml");
  expect_error("cp p.toml p; pulvinar reframe in.y4m --path p --meta p -y", 2, "is the input p");
  expect_error("pulvinar reframe in.y4m --preview --meta -", 2, "add -o FILE");
  expect_error("pulvinar reframe in.y4m --keep-objects", 2, "add --detect");
}

TEST_F(ReframeCommand, RecordsNameALayoutThatIsNoCrop) {
  write_y4m("in.y4m", 1);
  write_file("p.toml", "[[shot]]\nlayout = 'split'\npanes = [{x = 0}, {x = 1}]");
  const std::string record = succeed("pulvinar reframe in.y4m --path p.toml --meta -").out;
  EXPECT_EQ(json_at(record, "/layout"), "split");
  EXPECT_EQ(json_at(record, "/crop/x"), "0.0");
  EXPECT_EQ(json_at(record, "/second_crop/x"), "32.0");
}

}  // namespace
}  // namespace pulvinar::test
