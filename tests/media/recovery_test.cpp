#include <random>

#include "media_test.h"

namespace pulvinar::media {
namespace {

class Recovery : public MediaTest {
 protected:
  /// A copy of `clip` with a tenth of it, in the middle, turned to noise or to zeros.
  std::string corrupted(const std::string& clip, bool noise) {
    std::string bytes = test::read_file(clip);
    std::mt19937 random(1);
    for (std::size_t i = bytes.size() * 4 / 10; i < bytes.size() / 2; ++i) {
      bytes[i] = static_cast<char>(noise ? random() : 0);
    }
    std::string path = at("corrupted" + std::filesystem::path(clip).extension().string());
    test::write_file(path, bytes);
    return path;
  }
};

TEST_F(Recovery, FormatsWithoutAnIndexAreReadPastDamage) {
  for (const auto& [name, options] : {std::pair{"a.y4m", ""},
                                      {"a.ivf", "-c:v libvpx -g 1"},
                                      {"a.gif", ""},
                                      {"whole_frames.gif", "-gifflags 0"}}) {
    const std::string clip = make_clip(at(name), {.frames = 50, .options = options});
    ASSERT_FALSE(read_all(clip).damage.any()) << name;
    for (const bool noise : {true, false}) {
      SCOPED_TRACE(testing::Message() << name << (noise ? " with noise" : " with zeros"));
      const Reading reading = read_all(corrupted(clip, noise));
      EXPECT_GT(reading.damage.errors, 0);
      EXPECT_FALSE(reading.damage.truncated);
      EXPECT_GE(reading.frames.size(), 42);
      // A GIF states only how long each frame lasts.
      if (!clip.ends_with(".gif")) {
        EXPECT_NEAR(reading.frames.back().time, 1.96, 1e-3);
      }
    }
  }
}

TEST_F(Recovery, AnAviKeepsItsTimesAfterLostFrames) {
  for (const std::string sound : {"pcm_s16le", "mp3", "ac3"}) {
    SCOPED_TRACE(sound);
    const std::string clip = make_clip(
        at("a.avi"), {.frames = 100, .sound = true, .options = "-c:v mjpeg -c:a " + sound});
    const Reading reading = read_all(corrupted(clip, false));
    EXPECT_LT(reading.frames.size(), 95);
    EXPECT_NEAR(reading.frames.back().time, read_all(clip).frames.back().time, 1e-3);
    const auto tracks = probe_tracks(transcode(corrupted(clip, false), at(sound + ".mp4")), "a");
    EXPECT_NEAR(std::stod(tracks.at(0).at("duration")), 4, 0.07);
  }
}

}  // namespace
}  // namespace pulvinar::media
