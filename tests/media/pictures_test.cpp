// Size, shape, orientation and colour, from file to frame and to file again.

#include <fmt/core.h>

#include <array>
#include <sstream>

#include "media/read/exif.h"
#include "media/read/jpeg_size.h"
#include "media_test.h"

namespace pulvinar::media {
namespace {

using Pictures = MediaTest;

std::string all_luma(const Reading& reading) {
  std::string bytes;
  for (const Frame& frame : reading.frames) bytes += bytes_of(frame.buffer.picture.luma);
  return bytes;
}

TEST_F(Pictures, OrdinaryVideoIsUntouched) {
  const std::string clip = make_clip(at("a.mp4"));
  const Reading reading = read_all(clip);
  std::string bytes;
  for (const Frame& frame : reading.frames) bytes += bytes_of(frame.buffer.picture);
  EXPECT_TRUE(bytes == decode_frames(clip, "yuv420p"));
  EXPECT_EQ(reading.info.format,
            (PictureFormat{{64, 48}, ChromaLayout::planar_420, ColorMatrix::bt601, false}));
  EXPECT_EQ(reading.info.frame_rate, (Ratio{25, 1}));
  EXPECT_EQ(reading.info.frame_count, 10);
  EXPECT_EQ(reading.info.decoder, "h264 (software)");
  EXPECT_FALSE(reading.info.still || reading.info.live || reading.damage.any());
}

TEST_F(Pictures, APhotographsChromaIsThatOfSwscale) {
  std::vector sizes{"16x16", "14x12", "202x150"};
#ifdef __x86_64__  // An emulated swscale rounds otherwise than the host's ffmpeg.
  sizes.push_back("201x151");
#endif
  for (const char* layout : {"yuvj420p", "yuvj422p"}) {
    for (const char* size : sizes) {
      const std::string photograph = at(fmt::format("{}-{}.jpg", layout, size));
      ffmpeg(fmt::format("-f lavfi -i testsrc2 -vf noise=alls=90 -frames:v 1 -s {} -pix_fmt {}",
                         size, layout),
             photograph);
      const std::string expected = photograph + ".yuv";
      ffmpeg("-i " + photograph + " -sws_flags bicubic+accurate_rnd -pix_fmt yuvj444p", expected);
      EXPECT_TRUE(bytes_of(read_all(photograph).frames.at(0).buffer.picture) ==
                  test::read_file(expected))
          << photograph;
    }
  }
}

struct Kind {
  const char* name;
  const char* file;
  const char* options;
  Size size{96, 64};
};

class EachKind : public MediaTest, public testing::WithParamInterface<Kind> {};

TEST_P(EachKind, ComesOutAsItWentIn) {
  const Kind& kind = GetParam();
  const std::string clip =
      make_clip(at(kind.file), {.size = kind.size, .frames = 3, .options = kind.options});
  const std::string result = transcode(clip, at("out.mp4"));
  EXPECT_LT(difference_as_shown(clip, result), 3);

  const VideoInfo before = Reader(clip).info();
  const VideoInfo after = Reader(result).info();
  const auto shape = [](const VideoInfo& info) {
    return info.pixel_aspect.value() * info.format.size.width / info.format.size.height;
  };
  EXPECT_EQ(before.format.size, kind.size);
  EXPECT_EQ(after.format.size, (Size{round_up(kind.size.width, 2), round_up(kind.size.height, 2)}));
  EXPECT_EQ(after.format.layout, ChromaLayout::planar_420);
  EXPECT_NEAR(shape(after), shape(before), 1e-3);
}

INSTANTIATE_TEST_SUITE_P(
    Of, EachKind,
    testing::Values(Kind{"bt709", "a.mp4", "-colorspace bt709"},
                    Kind{"bt601_in_hd", "a.mp4", "-colorspace smpte170m", {1280, 64}},
                    Kind{"untagged_hd", "a.mp4", "", {1280, 64}},
                    Kind{"bt2020", "a.mp4", "-colorspace bt2020nc -color_primaries bt2020"},
                    Kind{"full_range", "a.mp4", "-pix_fmt yuvj420p -colorspace bt709"},
                    Kind{"ten_bits_full_range", "a.mkv",
                         "-c:v ffv1 -pix_fmt yuv420p10le -color_range pc"},
                    Kind{"twelve_bits_444", "a.mkv", "-c:v ffv1 -pix_fmt yuv444p12le"},
                    Kind{"jpeg_422", "a.avi", "-c:v mjpeg -pix_fmt yuvj422p"},
                    Kind{"packed_422", "a.avi", "-c:v rawvideo -pix_fmt yuyv422"},
                    Kind{"rgb", "a.mkv", "-c:v ffv1 -pix_fmt bgr0"},
                    Kind{"alpha", "a.mkv", "-c:v ffv1 -pix_fmt yuva420p"},
                    Kind{"grey_16_bits", "a.mkv", "-c:v ffv1 -pix_fmt gray16le"},
                    Kind{"gif", "a.gif", ""}, Kind{"odd", "a.mkv", "-c:v ffv1", {97, 65}},
                    Kind{"one_pixel", "a.mp4", "-pix_fmt yuv444p", {1, 1}},
                    Kind{"anamorphic", "a.mp4", "-aspect 3:1"}),
    [](const auto& kind) { return kind.param.name; });

TEST_F(Pictures, GreyKeepsEveryLevel) {
  std::string ramp(256 * 4, '\0');
  for (std::size_t i = 0; i < ramp.size(); ++i) ramp[i] = static_cast<char>(i);
  test::write_file(at("ramp.pgm"), "P5 256 4 255\n" + ramp);
  ffmpeg(fmt::format("-i {} -c:v ffv1 {} {} -pix_fmt rgb24", at("ramp.pgm"), at("grey.mkv"),
                     at("grey.png")),
         at("rgb.png"));
  for (const char* name : {"ramp.pgm", "grey.mkv", "grey.png", "rgb.png"}) {
    const Reading reading = read_all(at(name));
    EXPECT_TRUE(reading.info.format.full_range) << name;
    EXPECT_EQ(mean_difference(all_luma(reading), ramp), 0) << name;
    const std::string cb = bytes_of(reading.frames.at(0).buffer.picture.cb);
    EXPECT_EQ(mean_difference(cb, std::string(cb.size(), '\x80')), 0) << name;
  }
}

TEST_F(Pictures, APaletteGivesItsOwnColours) {
  make_clip(at("palette.png"), {.frames = 1, .options = "-pix_fmt pal8"});
  ffmpeg("-i " + at("palette.png") + " -pix_fmt rgb24", at("rgb.png"));
  EXPECT_EQ(
      mean_difference(all_luma(read_all(at("palette.png"))), all_luma(read_all(at("rgb.png")))), 0);
}

/// Rewrites the matrix in the track header, as a phone would have set it.
void set_display_matrix(const std::string& path, std::array<int, 4> abcd) {
  std::string file = test::read_file(path);
  const std::size_t matrix = file.rfind("tkhd") + 44;
  for (int i = 0; const int offset : {0, 4, 12, 16}) {
    const int value = abcd[i++];
    file.replace(matrix + offset, 4, {value < 0 ? '\xff' : '\0', static_cast<char>(value), 0, 0});
  }
  test::write_file(path, file);
}

TEST_F(Pictures, RotationAndMirroringAreUndone) {
  const std::string clip =
      make_clip(at("a.mp4"), {.size{70, 38}, .frames = 1, .options = "-aspect 140:38"});
  for (const std::array<int, 4> matrix : {std::array{0, 1, -1, 0},
                                          {0, -1, 1, 0},
                                          {-1, 0, 0, -1},
                                          {-1, 0, 0, 1},
                                          {1, 0, 0, -1},
                                          {0, 1, 1, 0},
                                          {0, -1, -1, 0}}) {
    SCOPED_TRACE(testing::PrintToString(matrix));
    set_display_matrix(clip, matrix);
    const Reading reading = read_all(clip);
    EXPECT_TRUE(bytes_of(reading.frames.at(0).buffer.picture) == decode_frames(clip, "yuv420p"));
    EXPECT_EQ(reading.info.pixel_aspect, (matrix[0] == 0 ? Ratio{1, 2} : Ratio{2, 1}));
  }
}

TEST_F(Pictures, AJpegsSizeIsNotThatOfItsThumbnail) {
  const std::string thumbnail =
      test::read_file(make_clip(at("small.jpg"), {.size{16, 16}, .frames = 1}));
  const std::size_t length = thumbnail.size() + 2;
  const std::string segment =
      std::string{'\xff', '\xe3', static_cast<char>(length >> 8U), static_cast<char>(length)} +
      thumbnail;
  const std::string photograph =
      test::read_file(make_clip(at("a.jpg"), {.size{320, 240}, .frames = 1})).insert(2, segment);
  const auto size_in = [](const std::string& bytes) {
    std::istringstream file(bytes);
    return jpeg_size(file);
  };
  EXPECT_EQ(size_in(photograph), (Size{320, 240}));
  EXPECT_EQ(size_in(photograph.substr(0, segment.size())), std::nullopt);
  EXPECT_EQ(size_in(photograph.substr(1)), std::nullopt);
}

TEST_F(Pictures, ExifOrientationIsUndone) {
  const std::string plain = make_clip(at("plain.jpg"), {.frames = 1});
  const std::string turn_right(
      "\xff\xe1\0\x22"
      "Exif\0\0MM\0\x2a\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0",
      36);
  test::write_file(at("PHOTO.JPG"), test::read_file(plain).insert(2, turn_right));
  const Reading reading = read_all(at("PHOTO.JPG"));
  EXPECT_TRUE(reading.info.still);
  EXPECT_EQ(reading.info.format.size, (Size{48, 64}));
  EXPECT_LT(mean_difference(all_luma(reading), decode_frames(plain, "gray", "transpose=clock")),
            0.1);
}

TEST_F(Pictures, EachPngOfASequenceHasItsOwnExifOrientation) {
  using namespace std::string_literals;
  constexpr std::size_t kAfterHeader = 33;
  const std::string plain =
      make_clip(at("plain.png"), {.size{48, 48}, .frames = 1, .options = "-pix_fmt gray"});
  std::string expected;
  char tag = 9;
  for (const char* filter : {"transpose=cclock", "transpose=clock_flip", "transpose=clock",
                             "transpose=cclock_flip", "vflip", "hflip,vflip", "hflip", "null"}) {
    const std::string chunk = "\0\0\0\x1a"s +
                              "eXIfMM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0"s + --tag +
                              std::string(10, '\0');
    test::write_file(at(std::to_string(9 - tag) + ".png"),
                     test::read_file(plain).insert(kAfterHeader, chunk));
    expected += decode_frames(plain, "gray", filter);
  }
  EXPECT_EQ(mean_difference(all_luma(read_all(at("%d.png"))), expected), 0);
}

TEST(Exif, IsFoundInTiffAndWebp) {
  using namespace std::string_literals;
  const std::string tiff = "II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0"s;
  const std::string webp = "RIFF....WEBPodd \x01\0\0\0..EXIF\x1a\0\0\0"s + tiff;
  for (const std::string& image : {tiff, webp}) {
    const Orientation turn = exif_orientation(image);
    EXPECT_TRUE(turn.transpose && turn.flip_x && !turn.flip_y);
    EXPECT_TRUE(exif_orientation(image.substr(0, image.size() - 7)).is_upright());
  }
}

TEST_F(Pictures, AChangeOfSizeOrFormatKeepsTheFirst) {
  std::string joined;
  for (test::Clip part : {test::Clip{.frames = 3},
                          {.size{128, 96}, .frames = 3, .options = "-pix_fmt yuv444p10le"},
                          {.size{32, 48}, .frames = 3}}) {
    part.options += " -c:v libx264";
    joined += test::read_file(make_clip(at("part.ts"), part));
  }
  test::write_file(at("joined.ts"), joined);
  const Reading reading = read_all(at("joined.ts"));
  ASSERT_EQ(reading.frames.size(), 9);
  for (const Frame& frame : reading.frames)
    EXPECT_EQ(frame.buffer.picture.format, reading.info.format);
  const Picture& narrow = reading.frames.back().buffer.picture;
  EXPECT_EQ(narrow.luma(15, 24), 16) << "a narrower picture gets borders";
  EXPECT_GT(narrow.luma(17, 40), 30);
  EXPECT_EQ(narrow.luma(48, 24), 16);
}

TEST_F(Pictures, InterlacedVideoLosesItsCombs) {
  // A bar moves 8 pixels from field to field.
  const std::string clip = ffmpeg(
      "-f lavfi -i "
      "color=black:64x64:r=50:d=0.24,geq=lum=16+200*between(X-8*mod(N\\,6)\\,0\\,15):cb=128:"
      "cr=128,tinterlace=interleave_top -flags +ildct+ilme -crf 5",
      at("a.mp4"));
  const auto combing = [](const std::string& luma) {
    return mean_difference(luma.substr(64), luma.substr(0, luma.size() - 64));
  };
  const Reading reading = read_all(clip);
  EXPECT_THAT(reading.times(), are_near(steps(6, 0.04)));
  EXPECT_LT(combing(all_luma(reading)), combing(decode_frames(clip, "gray")) / 8);
}

/// What a flat 10-bit BT.2020 picture becomes.
class Hdr : public MediaTest {
 protected:
  std::vector<std::array<int, 3>> mapped(const char* transfer,
                                         const std::vector<std::array<int, 3>>& colors) {
    std::string raw;
    for (const auto& color : colors) {
      for (int sample = 0; sample < 16 * 16 * 3 / 2; ++sample) {
        const int code = color[sample < 256 ? 0 : sample < 320 ? 1 : 2];
        raw += {static_cast<char>(code), static_cast<char>(code >> 8)};
      }
    }
    test::write_file(at("raw"), raw);
    const std::string tags = fmt::format(
        "setparams=colorspace=bt2020nc:color_primaries=bt2020:color_trc={0} -colorspace bt2020nc "
        "-color_primaries bt2020 -color_trc {0}",
        transfer);
    ffmpeg("-f rawvideo -s 16x16 -pix_fmt yuv420p10le -i " + at("raw") + " -c:v ffv1 -vf " + tags,
           at("hdr.mkv"));
    std::vector<std::array<int, 3>> result;
    for (const Frame& frame : read_all(at("hdr.mkv")).frames) {
      const Picture& picture = frame.buffer.picture;
      result.push_back({picture.luma(5, 5), picture.cb(3, 3), picture.cr(3, 3)});
    }
    return result;
  }
};

auto is_color(int luma, int cb, int cr, int tolerance) {
  const auto near = [&](int value) {
    return testing::AllOf(testing::Ge(value - tolerance), testing::Le(value + tolerance));
  };
  return testing::ElementsAre(near(luma), near(cb), near(cr));
}

// The greys are black, 18% grey (26 nits), reference white and the peak, from ITU-R BT.2408.
TEST_F(Hdr, PqGreysLandWhereSdrHasThem) {
  EXPECT_THAT(
      mapped("smpte2084", {{64, 512, 512}, {397, 512, 512}, {573, 512, 512}, {723, 512, 512}}),
      testing::ElementsAre(is_color(16, 128, 128, 0), is_color(109, 128, 128, 1),
                           is_color(211, 128, 128, 2), is_color(235, 128, 128, 0)));
}

TEST_F(Hdr, HlgGreysLandWhereSdrHasThem) {
  EXPECT_THAT(
      mapped("arib-std-b67", {{64, 512, 512}, {397, 512, 512}, {721, 512, 512}, {940, 512, 512}}),
      testing::ElementsAre(is_color(16, 128, 128, 0), is_color(109, 128, 128, 1),
                           is_color(211, 128, 128, 2), is_color(235, 128, 128, 0)));
  const auto track = probe_tracks(transcode(at("hdr.mkv"), at("out.mp4"))).at(0);
  for (const char* tag : {"color_space", "color_transfer", "color_primaries"}) {
    EXPECT_EQ(track.at(tag), "bt709");
  }
}

TEST_F(Hdr, ColoursAreNotWashedOut) {
  // The BT.709 signal (0.7, 0.4, 0.25), with white at 203 nits, as PQ and as SDR.
  EXPECT_THAT(mapped("smpte2084", {{413, 465, 550}}),
              testing::ElementsAre(is_color(115, 104, 163, 3)));
}

}  // namespace
}  // namespace pulvinar::media
