#include "media/codecs.h"
#include "media/locator.h"
#include "media_test.h"

namespace pulvinar::media {
namespace {

using WriterTest = MediaTest;

struct Target {
  const char* file;
  const char* codec;
  double tolerance = 3;
};

class EachTarget : public MediaTest, public testing::WithParamInterface<Target> {};

TEST_P(EachTarget, GetsItsUsualCodec) {
  const Target& target = GetParam();
  const int frames = is_image_name(target.file) ? 1 : 4;
  const std::string clip =
      make_clip(at("in.mp4"), {.size{96, 64}, .frames = frames, .options = "-colorspace bt709"});
  const std::string result = transcode(clip, at(target.file));
  EXPECT_THAT(Reader(result).info().decoder, testing::StartsWith(target.codec));
  EXPECT_LT(difference_as_shown(clip, result), target.tolerance);
  EXPECT_EQ(file_count(), 2);
}

INSTANTIATE_TEST_SUITE_P(Of, EachTarget,
                         testing::Values(Target{"a.mkv", "h264"}, Target{"a.MOV", "h264"},
                                         Target{"a.ts", "h264"}, Target{"a.webm", "vp9"},
                                         Target{"a.gif", "gif", 4}, Target{"a.png", "png"},
                                         Target{"a.jpg", "mjpeg"}, Target{"a.y4m", "rawvideo"}),
                         [](const auto& target) { return std::string(target.param.file + 2); });

TEST_F(WriterTest, TheDefaultPlaysInABrowser) {
  const std::string clip = make_clip(
      at("a.mkv"),
      {.sound = true, .options = "-c:v ffv1 -pix_fmt yuv444p10le -colorspace bt709 -c:a flac"});
  const auto tracks = probe_tracks(transcode(clip, at("out.mp4")));
  ASSERT_EQ(tracks.size(), 2);
  EXPECT_EQ(tracks[0].at("codec_name"), "h264");
  EXPECT_EQ(tracks[0].at("pix_fmt"), "yuv420p");
  EXPECT_EQ(tracks[0].at("color_space"), "bt709");
  EXPECT_EQ(tracks[1].at("codec_name"), "aac");
  const std::string file = test::read_file(at("out.mp4"));
  EXPECT_LT(file.find("moov"), file.find("mdat"));
}

TEST_F(WriterTest, OneListingServesEverySequenceOfAFolder) {
  for (const char* name :
       {"a10.png", "a9.png", "a.png", "a1x.png", "a9.jpg", "ab1.png", "b1.png"}) {
    test::write_file(at(name), "");
  }
  SequenceFinder finder;
  EXPECT_THAT(finder.files(at("a%d.png")), testing::ElementsAre(at("a9.png"), at("a10.png")));
  test::write_file(at("b2.png"), "");
  EXPECT_THAT(finder.files(at("b%d.png")), testing::ElementsAre(at("b1.png")));
  EXPECT_THAT(finder.files(at("a1%d.png")), testing::ElementsAre(at("a10.png")));
}

TEST_F(WriterTest, WritesNumberedImages) {
  const std::string clip = make_clip(at("a.mp4"), {.frames = 3});
  transcode(clip, at("f%03d.png"));
  EXPECT_THAT(SequenceFinder().files(at("f%03d.png")),
              testing::ElementsAre(at("f001.png"), at("f002.png"), at("f003.png")));
  EXPECT_THAT([&] { transcode(clip, at("f%03d.png")); }, fails_with("already exists"));
  EXPECT_EQ(file_count(), 4);
}

TEST_F(WriterTest, NothingStandsUnderTheNameBeforeCommit) {
  const PictureFormat format{{32, 32}};
  for (const char* name : {"a.mp4", "a.png"}) {
    Writer writer(at(name), nullptr, format);
    writer.write(flat_picture(format, 100, 128, 128), {});
    writer.finish();
    EXPECT_FALSE(std::filesystem::exists(at(name)));
  }
  EXPECT_EQ(file_count(), 0);
}

TEST_F(WriterTest, CodecQualityAndPresetTakeEffect) {
  const std::string clip = make_clip(at("a.mp4"));
  const auto bytes = [&](const char* codec, int quality, const char* preset) {
    EncoderOptions options;
    options.codec = codec;
    options.quality = quality;
    options.preset = preset;
    options.overwrite = true;
    return test::read_file(transcode(clip, at("out.mkv"), {}, options));
  };
  EXPECT_THAT(bytes("h264", 33, "ultrafast"),
              testing::AllOf(HasSubstr("crf=33"), HasSubstr("cabac=0")));
  for (const char* codec : {"hevc", "vp9", "mpeg4"}) {
    EXPECT_GT(bytes(codec, 2, "").size(), bytes(codec, 30, "").size()) << codec;
    EXPECT_THAT(read_all(at("out.mkv")).info.decoder, testing::StartsWith(codec));
  }
}

TEST_F(WriterTest, BadOptionsAreUsageErrors) {
  const auto check = [](const char* target, const char* codec, std::optional<int> quality = {},
                        const char* preset = "") {
    return [=] {
      EncoderOptions options;
      options.codec = codec;
      options.quality = quality;
      options.preset = preset;
      check_encoder_options(target, options);
    };
  };
  for (const char* target : {"a.xyz", "a", "a.mp3", "a.m3u8"}) {
    EXPECT_THAT(check(target, ""), fails_with<UsageError>("end its name in .mp4"));
  }
  EXPECT_THAT(check("a.mp4", "h246"), fails_with<UsageError>("no video encoder"));
  EXPECT_THAT(check("a.mp4", "aac"), fails_with<UsageError>("no video encoder"));
  EXPECT_THAT(check("a.webm", "h264"), fails_with<UsageError>("cannot hold"));
  EXPECT_THAT(check("a.png", "h264"), fails_with<UsageError>("cannot hold"));
  EXPECT_THAT(check("a.mp4", "", 52), fails_with<UsageError>("to 51"));
  EXPECT_THAT(check("a.png", "", 5), fails_with<UsageError>("no quality"));
  EXPECT_THAT(check("a.mp4", "", {}, "quick"), fails_with<UsageError>("veryfast"));
  EXPECT_THAT(check("ftp://host/a.mp4", ""), fails_with<UsageError>("cannot stream"));
}

TEST_F(WriterTest, ListsItsCodecs) {
  const CodecInventory codecs = list_codecs();
  EXPECT_THAT(codecs.decoders, testing::Contains("h264"));
  EXPECT_THAT(codecs.encoders, testing::Contains("libx264"));
}

}  // namespace
}  // namespace pulvinar::media
