#include <fmt/core.h>
#include <sys/resource.h>

#include <csignal>
#include <random>

#include "core/log.h"
#include "loopback_server.h"
#include "media_test.h"

namespace pulvinar::media {
namespace {

using Failures = MediaTest;

class EachContainer : public MediaTest, public testing::WithParamInterface<std::string> {
 protected:
  std::string clip = make_clip(
      at("a." + GetParam()),
      {.size{160, 120},
       .frames = 100,
       .sound = true,
       .options =
           "-c:v libx264 -g 10 -c:a aac -b:a 16k -movflags faststart -cluster_time_limit 200"});
  std::string bytes = test::read_file(clip);
};

TEST_P(EachContainer, DamageIsSkippedAndCounted) {
  ASSERT_FALSE(read_all(clip).damage.any());
  std::mt19937 random(1);
  for (std::size_t i = bytes.size() / 2; i < bytes.size() / 2 + 3000; ++i)
    bytes[i] = static_cast<char>(random());
  test::write_file(clip, bytes);
  const Reading reading = read_all(clip);
  EXPECT_GT(reading.damage.errors, 0);
  EXPECT_FALSE(reading.damage.truncated);
  EXPECT_GE(reading.frames.size(), 80);
  EXPECT_GT(reading.frames.back().time, 3.9);
  EXPECT_EQ(read_all(transcode(clip, at("out.mp4"))).frames.size(), reading.frames.size());
}

TEST_P(EachContainer, ATruncatedFileGivesWhatItHas) {
  test::write_file(clip, bytes.substr(0, bytes.size() * 6 / 10));
  const Reading reading = read_all(clip);
  EXPECT_TRUE(reading.damage.truncated);
  EXPECT_GE(reading.frames.size(), 45);
  EXPECT_LE(reading.frames.size(), 65);
}

INSTANTIATE_TEST_SUITE_P(Of, EachContainer, testing::Values("mp4", "mkv", "ts", "avi", "flv"),
                         [](const auto& extension) { return extension.param; });

TEST_F(Failures, DamageInAFragmentedMp4IsNotTheEnd) {
  const std::string whole = test::read_file(make_clip(
      at("a.mp4"), {.frames = 50, .options = "-g 10 -bf 0 -movflags frag_keyframe+empty_moov"}));
  const std::size_t second = whole.find("moof", whole.find("moof") + 1) - 4;
  const std::size_t data = whole.find("mdat", second);
  for (const auto& [from, filling] :
       {std::pair{second, '\0'}, {second, '\xf3'}, {second, 'x'}, {second + 40, '\xf3'}}) {
    std::string bytes = whole;
    std::fill(&bytes[from], &bytes[data + 8], filling);
    test::write_file(at("a.mp4"), bytes);
    const Reading reading = read_all(at("a.mp4"));
    EXPECT_EQ(reading.damage.errors, 1);
    EXPECT_FALSE(reading.damage.truncated);
    ASSERT_EQ(reading.frames.size(), 40);
    EXPECT_NEAR(reading.frames[10].time, 0.8, 1e-3);
  }
}

TEST_F(Failures, AGarbledFragmentTableIsNotTheEnd) {
  const std::string whole = test::read_file(make_clip(
      at("a.mp4"), {.frames = 50, .options = "-g 10 -bf 0 -movflags frag_keyframe+empty_moov"}));
  const std::size_t second = whole.find("moof", whole.find("moof") + 1);
  const std::size_t third_frame_size = whole.find("trun", second) + 28;
  for (const std::size_t place : {whole.find("tfhd", second), third_frame_size}) {
    test::write_file(at("a.mp4"), std::string(whole).replace(place, 4, "\x01\x02\x03\x04"));
    const Reading reading = read_all(at("a.mp4"));
    EXPECT_GT(reading.damage.errors, 0);
    EXPECT_GE(reading.frames.size(), 40);
    EXPECT_NEAR(reading.frames.back().time, 1.96, 1e-3);
  }
}

TEST_F(Failures, AGifOrY4mThatStopsShortIsTruncated) {
  for (const char* name : {"a.gif", "a.y4m"}) {
    const std::string bytes = test::read_file(make_clip(at(name), {.size{160, 120}}));
    EXPECT_FALSE(read_all(at(name)).damage.any()) << name;
    for (const std::size_t length : {bytes.size() - 100, bytes.size() / 2 + 20}) {
      test::write_file(at(name), bytes.substr(0, length));
      EXPECT_TRUE(read_all(at(name)).damage.truncated) << name << length;
    }
  }
}

TEST_F(Failures, AJpegIsDamagedIfItLacksMoreThanItsEndMarker) {
  const std::string bytes = test::read_file(make_clip(at("a.jpg"), {.size{320, 240}, .frames = 1}));
  const auto errors_of = [&](const std::string& contents) {
    test::write_file(at("b.jpg"), contents);
    return read_all(at("b.jpg")).damage.errors;
  };
  EXPECT_EQ(errors_of(bytes), 0);
  EXPECT_EQ(errors_of(bytes + std::string(999, 'x')), 0);
  EXPECT_EQ(errors_of(bytes.substr(0, bytes.size() - 2)), 0);
  EXPECT_EQ(errors_of(bytes.substr(0, bytes.size() / 2)), 1);
  EXPECT_EQ(errors_of(bytes.substr(0, bytes.size() - 300)), 1);
}

TEST_F(Failures, AQoiWithoutItsEndIsTruncated) {
  const std::string bytes = test::read_file(make_clip(at("a.qoi"), {.frames = 1}));
  EXPECT_FALSE(read_all(at("a.qoi")).damage.any());
  test::write_file(at("a.qoi"), bytes.substr(0, bytes.size() - 1));
  EXPECT_TRUE(read_all(at("a.qoi")).damage.truncated);
}

TEST_F(Failures, AnFlvThatIsCutInItsSoundIsTruncated) {
  const std::string bytes = test::read_file(
      make_clip(at("a.flv"), {.sound = true, .options = "-c:a pcm_s16le -ar 44100"}));
  test::write_file(at("a.flv"), bytes.substr(0, bytes.size() - 100));
  EXPECT_TRUE(read_all(at("a.flv")).damage.truncated);
}

TEST_F(Failures, AnFlvThatEndsBeforeItsDurationIsTruncated) {
  const std::string bytes = test::read_file(make_clip(at("a.flv"), {.frames = 100}));
  const std::string tag_at_one_second("\0\x03\xe8\0\0\0\0", 7);
  test::write_file(at("a.flv"), bytes.substr(0, bytes.find(tag_at_one_second) - 4));
  EXPECT_TRUE(read_all(at("a.flv")).damage.truncated);
}

TEST_F(Failures, VideoThatGoesOnInAnotherTrackOfAStreamIsReported) {
  const auto part = [&](const std::string& options) {
    return test::read_file(make_clip(at("part.ts"), {.options = options}));
  };
  const std::string body = part("") + part("-mpegts_start_pid 0x300");
  const LoopbackServer server(
      fmt::format("HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n{}", body.size(), body),
      LoopbackServer::Then::hangs_up);
  EXPECT_TRUE(read_all("http://" + server.address()).damage.changed_track);
  test::write_file(at("two.ts"), part("-map 0:v -map 0:v"));
  EXPECT_FALSE(read_all(at("two.ts")).damage.any());
}

TEST_F(Failures, AnAnimatedWebpIsReadWholeOrNamed) {
  const std::string clip = make_clip(at("a.webp"), {.options = "-c:v libwebp_anim"});
  const std::string bytes = test::read_file(clip);
  std::size_t frames = 0;  // The encoder merges those that look alike.
  for (auto at = bytes.find("ANMF"); at != std::string::npos; at = bytes.find("ANMF", at + 1)) {
    ++frames;
  }
  try {
    EXPECT_EQ(read_all(clip).frames.size(), frames);  // Only the latest FFmpeg can.
  } catch (const Error& error) {
    EXPECT_THAT(error.what(), HasSubstr("animated WebP"));
  }
}

TEST_F(Failures, WhatIsNoVideoIsAnError) {
  test::write_file(at("empty.mp4"), "");
  test::write_file(at("empty.png"), "");
  test::write_file(at("notes.txt"), std::string(4000, 'a'));
  std::string blanked = test::read_file(make_clip(at("blank.mp4")));
  const std::size_t pictures = blanked.find("mdat") + 4;
  std::fill(&blanked[pictures], &blanked[blanked.find("moov") - 4], '\0');
  test::write_file(at("blank.mp4"), blanked);
  for (const char* name : {"empty.mp4", "empty.png", "notes.txt", "blank.mp4"}) {
    EXPECT_THAT([&] { read_all(at(name)); }, testing::AllOf(fails_with(name), fails_with("video")));
  }
  EXPECT_THAT([&] { read_all(at("missing.mp4")); }, fails_with("No such file"));
  EXPECT_THAT([&] { read_all(at("f%03d.png")); }, fails_with("no image matches"));
}

TEST_F(Failures, FramesPastTheLimitsAreRefused) {
  test::write_file(at("wide.y4m"), "YUV4MPEG2 W20000 H16 F25:1\nFRAME\n");
  test::write_file(at("huge.y4m"), "YUV4MPEG2 W16000 H16000 F25:1\nFRAME\n");
  test::write_file(at("huge.pgm"), "P5 16000 16000 255\n....");
  EXPECT_THAT([&] { read_all(at("wide.y4m")); }, fails_with("past the limit"));
  EXPECT_THAT([&] { read_all(at("huge.y4m")); }, fails_with("past the limit"));
  EXPECT_THAT([&] { read_all(at("huge.pgm")); }, fails_with("16000x16000"));
  test::write_file(at("vast.pgm"), "P5 20000 20000 255\n....");
  EXPECT_THAT([&] { read_all(at("vast.pgm")); }, fails_with("20000x20000, past the limit"));
}

TEST_F(Failures, EightKIsWithinTheLimits) {
  const std::string clip =
      ffmpeg("-f lavfi -i color=red:7680x4320 -frames:v 1 -c:v mjpeg", at("a.mkv"));
  EXPECT_EQ(read_all(clip).frames.at(0).buffer.picture.format.size, (Size{7680, 4320}));
}

TEST_F(Failures, APlaylistReadsFilesButNotTheNetwork) {
  const LoopbackServer server("", LoopbackServer::Then::hangs_up);
  const auto playlist = [&](const std::string& entry) {
    test::write_file(at("a.m3u8"), "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:0.4,\n" + entry +
                                       "\n#EXT-X-ENDLIST\n");
    return at("a.m3u8");
  };
  make_clip(at("a.ts"));
  EXPECT_EQ(read_all(playlist("a.ts")).frames.size(), 10);
  EXPECT_THROW(read_all(playlist("http://" + server.address() + "/a.ts")), Error);
  test::write_file(at("a.ffconcat"), "ffconcat version 1.0\nfile tcp://" + server.address() + "\n");
  EXPECT_THROW(read_all(at("a.ffconcat")), Error);
  EXPECT_EQ(server.connections(), 0);
}

TEST_F(Failures, APasswordReachesNoMessage) {
  const LoopbackServer server("HTTP/1.1 404 Not Found\r\n\r\n", LoopbackServer::Then::hangs_up);
  std::string said;
  log::set_level(log::Level::debug);
  log::set_handler([&](log::Level, std::string_view message) { said += message; });
  try {
    read_all(fmt::format("http://me:hunter2@{}/a.mp4?token=hunter2", server.address()));
  } catch (const Error& error) {
    said += error.what();
  }
  log::set_handler({});
  log::set_level(log::Level::info);
  EXPECT_THAT(said, HasSubstr("me:***@"));
  EXPECT_THAT(said, testing::Not(HasSubstr("hunter2")));
}

TEST_F(Failures, AFullDiskLeavesTheEarlierFile) {
  const std::string clip = make_clip(at("a.mp4"));
  test::write_file(at("out.mp4"), "earlier");
  EncoderOptions options;
  options.overwrite = true;
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit small{1000, usual.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  std::string said;
  try {
    transcode(clip, at("out.mp4"), {}, options);
  } catch (const Error& error) {
    said = error.what();
  }
  setrlimit(RLIMIT_FSIZE, &usual);
  EXPECT_THAT(said, HasSubstr("cannot write " + at("out.mp4")));
  EXPECT_EQ(test::read_file(at("out.mp4")), "earlier");
  EXPECT_EQ(file_count(), 2);
}

TEST_F(Failures, HardwareDecodingWithoutAGpuIsAnError) {
  ReaderOptions options;
  options.decoder = DecoderChoice::hardware;
  EXPECT_THAT([&] { read_all(make_clip(at("a.mp4")), options); }, fails_with("no GPU"));
}

}  // namespace
}  // namespace pulvinar::media
