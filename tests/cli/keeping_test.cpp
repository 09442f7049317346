// What `encode` and `reframe` keep of a file, besides its pictures.

#include "cli/program_test.h"

namespace pulvinar::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Keeping : public ProgramTest {
 protected:
  static std::string probe(const std::string& file, const std::string& what) {
    return succeed(fmt::format("ffprobe -v error -of compact {} {}", what, file)).out;
  }

  static void make_tagged_clip() {
    write_file("tags.txt",
               ";FFMETADATA1\ntitle=Trip ü\ncreation_time=2020-05-06T07:08:09Z\n"
               "location=+48.8500+002.3500/\n"
               "[CHAPTER]\nTIMEBASE=1/10\nSTART=0\nEND=10\ntitle=One\n"
               "[CHAPTER]\nTIMEBASE=1/10\nSTART=10\nEND=20\ntitle=Two\n");
    ffmpeg(
        "-f lavfi -i testsrc2=s=96x64:d=2 -i tags.txt -map_metadata 1 -timecode 01:00:00:00 "
        "-metadata:s:v language=spa",
        "in.mp4");
  }

  /// A ramp of more levels than 8 bits hold, stored on its side.
  static void make_hdr_clip() {
    ffmpeg(
        "-f lavfi -i color=s=128x64:d=0.2,format=yuv420p10,geq=300+X+Y:500:520 -c:v libx265 "
        "-color_trc smpte2084 -color_primaries bt2020 -colorspace bt2020nc -x265-params "
        "log-level=0:lossless=1:max-cll=900,200:master-display=G(13250,34500)B(7500,3000)"
        "R(34000,16000)WP(15635,16450)L(10000000,50)",
        "in.mp4");
  }
};

TEST_F(Keeping, EncodeKeepsTagsAndReframeLeavesThePlaceOut) {
  make_tagged_clip();
  const std::string all = "-show_format -show_streams -show_chapters";
  const auto common =
      AllOf(HasSubstr("title=Trip ü"), HasSubstr("2020-05-06T07:08:09"), HasSubstr("01:00:00:00"),
            HasSubstr("language=spa"), HasSubstr("title=Two"));
  for (const char* output : {"out.mp4", "out.mov", "out.mkv"}) {
    EXPECT_THAT(succeed(fmt::format("pulvinar encode in.mp4 -o {}", output)).err,
                Not(HasSubstr("goes without")));
    EXPECT_THAT(probe(output, all), AllOf(common, HasSubstr("+48.85"))) << output;
    succeed(fmt::format("pulvinar reframe in.mp4 -y -o {}", output));
    EXPECT_THAT(probe(output, all), AllOf(common, Not(HasSubstr("+48.85")))) << output;
  }
  succeed("pulvinar encode in.mp4 -o bare.mp4 --strip-tags");
  EXPECT_THAT(probe("bare.mp4", all), Not(testing::ContainsRegex("Trip|2020-|48\\.85|chapter\\|")));
  EXPECT_THAT(
      succeed("pulvinar encode in.mp4 -o out.ts").err,
      HasSubstr(
          "out.ts goes without tags (creation_time, location, timecode, title); the chapters"));
}

TEST_F(Keeping, ChaptersAndTheTimecodeFollowTheStart) {
  make_tagged_clip();
  succeed("pulvinar encode in.mp4 -o out.mp4 --start 1.2 --duration 0.4");
  EXPECT_EQ(probe("out.mp4", "-show_entries chapter=start_time,end_time:chapter_tags"),
            "chapter|start_time=0.000000|end_time=0.400000|tag:title=Two\n");
  EXPECT_THAT(probe("out.mp4", "-show_streams"), HasSubstr("01:00:01:05"));
}

TEST_F(Keeping, ChaptersMoveWithAPictureThatStartsLate) {
  make_tagged_clip();
  ffmpeg("-itsoffset 10 -i in.mp4 -map 0:v -c copy", "late.mkv");
  succeed("pulvinar encode late.mkv -o out.mkv");
  EXPECT_EQ(probe("out.mkv", "-show_entries chapter=start_time"),
            "chapter|start_time=0.000000\nchapter|start_time=1.000000\n");
}

TEST_F(Keeping, QuickTimeKeepsLanguagesOrNamesThem) {
  ffmpeg(
      "-f lavfi -i testsrc2=s=96x64:d=0.2 -f lavfi -i sine=d=0.2 -map 0 -map 1 -map 1 -c:a aac "
      "-metadata:s:0 language=fre -metadata:s:1 language=deu -metadata:s:2 language=haw",
      "in.mkv");
  EXPECT_THAT(succeed("pulvinar encode in.mkv -o out.mov").err,
              HasSubstr("goes without the language haw\n"));
  EXPECT_THAT(probe("out.mov", "-show_streams"),
              AllOf(HasSubstr("language=fra"), HasSubstr("language=ger")));
}

TEST_F(Keeping, AWarningNamesTheVideosOwnTagsAndItsLowestBits) {
  make_clip("in.mkv", {.options = "-c:v ffv1 -pix_fmt yuv420p12 -metadata:s:v camera=A"});
  EXPECT_THAT(succeed("pulvinar encode in.mkv --codec hevc -o out.mp4").err,
              HasSubstr("goes without the bits beyond 10; tags (the video's camera)"));
}

TEST_F(Keeping, OnlyEncodeKeepsHowThePictureIsProjected) {
  make_clip("in.mkv", {.options = "-metadata:s:v stereo_mode=left_right"});
  succeed("pulvinar encode in.mkv -o whole.mp4; pulvinar reframe in.mkv -o part.mkv");
  EXPECT_THAT(probe("whole.mp4", "-show_streams"), HasSubstr("side by side"));
  EXPECT_THAT(probe("part.mkv", "-show_streams"), Not(HasSubstr("side by side")));
}

TEST_F(Keeping, HevcKeepsHdrAndItsTenBits) {
  make_hdr_clip();
  for (const char* command : {"encode", "reframe --aspect 1"}) {
    const std::string records =
        succeed(fmt::format("pulvinar {} in.mp4 -y -o out.mp4 --codec hevc --quality 0 --meta -",
                            command))
            .out;
    EXPECT_THAT(probe("out.mp4", "-show_frames"),
                AllOf(HasSubstr("yuv420p10le"), HasSubstr("smpte2084"), HasSubstr("bt2020nc"),
                      HasSubstr("max_content=900"), HasSubstr("green_x=13250/50000")));
    const int left = records.find("crop") == std::string::npos
                         ? 0
                         : std::stoi(field_of_each(records, "/crop/x")[0]);
    const std::string row = decode_frames("out.mp4", "yuv420p10le", "crop=64:2:0:0");
    for (std::size_t x = 0; x < 64; ++x) {
      ASSERT_NEAR(static_cast<unsigned char>(row[2 * x]) + 256 * row[2 * x + 1], 300 + left + x, 1)
          << command;
    }
  }
  EXPECT_THAT(succeed("pulvinar encode in.mp4 -o flat.mp4").err,
              HasSubstr("goes without HDR, which --codec hevc keeps"));
}

TEST_F(Keeping, TheTimecodeIsCountedAtTheOutputsRate) {
  ffmpeg("-f lavfi -i testsrc2=s=96x64:r=60:d=0.2 -timecode 01:00:00:50", "in.mp4");
  succeed("pulvinar encode in.mp4 -o out.mp4 --fps 30");
  EXPECT_THAT(probe("out.mp4", "-show_streams"), HasSubstr("01:00:00:25"));
}

TEST_F(Keeping, OneWarningNamesWhatAMasterLoses) {
  ffmpeg(
      "-f lavfi -i testsrc2=s=96x64:d=0.2 -f lavfi -i sine=d=0.2 -c:v ffv1 -pix_fmt yuva444p "
      "-c:a pcm_s24le -metadata:s:a comment=boom",
      "in.mkv");
  EXPECT_THAT(succeed("pulvinar encode in.mkv -o out.mp4").err,
              HasSubstr("goes without transparency; tags (a track's comment); the colour detail "
                        "beyond 4:2:0; lossless sound, which a .mkv file keeps"));
}

TEST_F(Keeping, TenBitsOfAnotherShapeGetBorders) {
  for (const char* size : {"128x64", "32x64"}) {
    ffmpeg(fmt::format("-f lavfi -i color=white:s={}:d=0.08 -pix_fmt yuv420p10 -c:v libx264", size),
           fmt::format("{}.h264", size));
  }
  succeed("cat 128x64.h264 32x64.h264 > in.h264; pulvinar encode in.h264 -o out.mp4 --codec hevc");
  const std::string frames = decode_frames("out.mp4", "gray");
  const std::string last_row = frames.substr(frames.size() - 128);
  EXPECT_LT(static_cast<unsigned char>(last_row[10]), 5);
  EXPECT_GT(static_cast<unsigned char>(last_row[64]), 250);
}

TEST_F(Keeping, ScalingKeepsTenBits) {
  make_hdr_clip();
  for (const char* command : {"encode", "reframe"}) {
    succeed(fmt::format(
        "pulvinar {} in.mp4 -y -o out.mp4 --codec hevc --quality 0 --output-size 64x32", command));
    const std::string row = decode_frames("out.mp4", "yuv420p10le", "crop=64:2:0:0");
    for (std::size_t x = 0; x < 64; ++x) {
      ASSERT_NEAR(static_cast<unsigned char>(row[2 * x]) + 256 * row[2 * x + 1], 301 + 2 * x, 1)
          << command;
    }
  }
}

TEST_F(Keeping, EncodeReportsTheBytesAndWarnsOfGrowth) {
  make_clip("in.mp4", {.options = "-crf 45"});
  const Outcome outcome = succeed("pulvinar encode in.mp4 -o out.mp4 --quality 5 --json");
  const auto [before, after] = std::pair(read_file("in.mp4").size(), read_file("out.mp4").size());
  EXPECT_THAT(outcome.err, AllOf(HasSubstr(fmt::format("{} bytes became {}", before, after)),
                                 HasSubstr("warning: out.mp4 is larger than its input")));
  EXPECT_EQ(json_at(outcome.out, "/inputs/0/output_bytes"), std::to_string(after));
}

TEST_F(Keeping, ATrackOfVariableRateIsAsLongAsItsInput) {
  ffmpeg(
      "-f lavfi -i testsrc2=s=96x64:r=30:d=20 -vf select='lt(n,30)+not(mod(n+1,150))' -vsync vfr "
      "-bf 0",
      "in.mp4");
  succeed("pulvinar encode in.mp4 -o out.mp4");
  const std::string lengths = "-show_entries stream=duration,avg_frame_rate:format=duration";
  EXPECT_EQ(probe("out.mp4", lengths), probe("in.mp4", lengths));
  EXPECT_EQ(probe_frame_times("out.mp4"), probe_frame_times("in.mp4"));
}

TEST_F(Keeping, SoundThatOutlastsThePictureIsKeptButNotHeld) {
  const auto peak_kb = [](int seconds) {
    ffmpeg(fmt::format(
               "-y -f lavfi -i testsrc2=s=64x48:d=1 -f lavfi -i sine=r=192000:d={} -c:a pcm_s16le",
               seconds),
           "in.mkv");
    const Outcome outcome =
        run_program(words("pulvinar encode in.mkv -y -o out.mkv --devices cpu"));
    const auto sound = [](const char* file) {
      return succeed(fmt::format("ffmpeg -v error -i {} -vn -c copy -f md5 -", file)).out;
    };
    EXPECT_EQ(sound("out.mkv"), sound("in.mkv"));
    return outcome.peak_memory_kb;
  };
  [[maybe_unused]] const auto growth_kb = peak_kb(400) - peak_kb(60);
#ifndef __SANITIZE_ADDRESS__  // It holds on to freed memory.
  EXPECT_LT(growth_kb, 30'000) << "for 130 MB more";
#endif
}

}  // namespace
}  // namespace pulvinar::test
