#include "options/config_file.h"

#include <gmock/gmock.h>

#include "core/error.h"
#include "options/option.h"
#include "support/scratch_folder.h"
#include "support/source_tree.h"

namespace pulvinar::options {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

Settings read(std::string_view bytes) {
  Settings settings;
  apply_config(bytes, "my.toml", settings);
  return settings;
}

std::string mistake(std::string_view bytes) {
  try {
    read(bytes);
  } catch (const UsageError& error) {
    return error.what();
  }
  return "no mistake";
}

std::string utf16(std::u16string_view text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : text) {
    const auto low = static_cast<char>(unit);
    const auto high = static_cast<char>(unit >> 8U);
    bytes += big_endian ? std::string{high, low} : std::string{low, high};
  }
  return bytes;
}

TEST(ConfigFile, ReadsEveryKeyOfTheFirstFormat) {
  const devices::DeviceId cpu{};
  const devices::DeviceId gpu{devices::DeviceKind::cuda, 1};
  const Settings expected{.inputs = {"a.mp4", "déjà vu.mov"},
                          .output = "out/{name}.mp4",
                          .meta = "all.jsonl",
                          .maps = "out/{name}.npy",
                          .events = "",
                          .overwrite = true,
                          .skip_existing = true,
                          .video_track = 1,
                          .start = 90,
                          .duration = 2.5,
                          .fps{},
                          .decoder = media::DecoderChoice::software,
                          .model = "classic",
                          .no_centre_prior = true,
                          .pathway = models::Pathway::dynamic_only,
                          .size = Size{640, 480},
                          .recognize = "things.safetensors",
                          .view = models::View::panel,
                          .opacity = 0.25,
                          .codec = "hevc",
                          .quality = 30,
                          .preset = "slow",
                          .devices = {cpu, gpu},
                          .placement = Placement::pathways,
                          .static_device = cpu,
                          .dynamic_device = gpu,
                          .appearance_device = cpu,
                          .fusion_device = cpu,
                          .novelty_device{},
                          .recognition_device = gpu,
                          .realtime = true,
                          .open_timeout = 3,
                          .read_timeout = 0.5,
                          .reconnects = 7,
                          .tls_ca{},
                          .camera_format{},
                          .camera_size{},
                          .camera_rate{},
                          .serve = Address{"::1", 8080},
                          .trace = "trace.json",
                          .mqtt{},
                          .record{},
                          .store{},
                          .keep_days{},
                          .keep_gigabytes{},
                          .api_token{},
                          .api_state{}};
  Settings settings;
  apply_config_file(test::source_path("tests/fixtures/config_v1.toml"), settings);
  EXPECT_EQ(settings, expected);
}

TEST(ConfigFile, EveryExampleIsValid) {
  int examples = 0;
  for (const auto& file : std::filesystem::directory_iterator(test::source_path("configs"))) {
    if (file.path().filename() == "rig.toml") continue;  // The tests of `watch` run it.
    Settings settings;
    apply_config_file(file.path(), settings);
    check_consistency(settings);
    EXPECT_NE(settings, Settings{}) << file;
    ++examples;
  }
  EXPECT_GE(examples, 4);
}

TEST(ConfigFile, ReadsWhatEditorsSave) {
  const Settings expected = read("size = 99\nmeta = \"é🎬\"\n");
  EXPECT_EQ(read("\xEF\xBB\xBFsize = 99\r\nmeta = \"é🎬\"\r\n"), expected);
  EXPECT_EQ(read("size = 99\rmeta = \"é🎬\""), expected);
  for (const bool big_endian : {false, true}) {
    EXPECT_EQ(read(utf16(u"\uFEFFsize = 99\r\nmeta = \"é🎬\"\r\n", big_endian)), expected);
    EXPECT_EQ(read(utf16(u"size = 99\nmeta = \"é🎬\"", big_endian)), expected);
  }
  EXPECT_EQ(read(""), Settings{});
}

TEST(ConfigFile, TakesValuesWithOrWithoutQuotes) {
  EXPECT_EQ(read("opacity = \"1\"\noverwrite = \"yes\""), read("opacity = 1\noverwrite = true"));
  EXPECT_EQ(read("devices = \"cpu, cpu\""), read("devices = [\"cpu\", \"cpu\"]"));
  EXPECT_EQ(read("start = 00:01:30.5").start, 90.5);
  EXPECT_THAT(read("inputs = \"a,b.mp4\"").inputs, ElementsAre("a,b.mp4"));
}

TEST(ConfigFile, TheFirstMistakeGetsItsLineAndTheNearestKey) {
  EXPECT_EQ(mistake("# A comment\r\n\r\nveiw = \"map\"\r\naaa = 1"),
            "my.toml:3: unknown key 'veiw'; did you mean 'view'?");
  EXPECT_THAT(mistake("banana = 1"), HasSubstr("the keys are version, inputs, output"));
  EXPECT_THAT(mistake("\n[run]\nsize = 1"), StartsWith("my.toml:2: unknown section 'run'"));
  EXPECT_EQ(mistake("\nopacity = 7"), "my.toml:2: opacity: '7' is not a number from 0 to 1");
  EXPECT_THAT(mistake("size = [1, 2]"), HasSubstr("size: give one value"));
  EXPECT_THAT(mistake("meta = true"), HasSubstr("meta: give a name in quotes"));
  EXPECT_THAT(mistake(R"(meta = "a\u0000b")"), HasSubstr("null character"));
  EXPECT_THAT(mistake("size = 1\nsize = 2"), StartsWith("my.toml:2:"));
}

TEST(ConfigFile, BadSyntaxGetsItsLikelyCause) {
  EXPECT_THAT(mistake("\nview = map"), AllOf(StartsWith("my.toml:2:"), HasSubstr("in quotes")));
  EXPECT_THAT(mistake("view = “map”"), HasSubstr("straight quotes"));
  EXPECT_THAT(mistake(R"(meta = "C:\data")"), HasSubstr("single quotes"));
  EXPECT_THAT(mistake("\n\n# caf\xE9"), StartsWith("my.toml:3: this is not UTF-8"));
  EXPECT_THAT(mistake("\xFF\xFEs"), HasSubstr("save it as UTF-8"));
  EXPECT_THAT(mistake("inputs = rtsp://me:hunter2@camera"), Not(HasSubstr("hunter2")));
}

TEST(ConfigFile, ANewerFormatIsRefusedBeforeItsKeysAre) {
  EXPECT_THAT(mistake("hologram = true\nversion = 2"),
              AllOf(StartsWith("my.toml:2:"), HasSubstr("upgrade")));
}

TEST(ConfigFile, WhatIsNoConfigFileIsRefused) {
  const test::ScratchFolder folder;
  Settings settings;
  for (const std::string& path : {folder / "missing.toml", folder / "", std::string("/dev/zero")}) {
    EXPECT_THAT([&] { apply_config_file(path, settings); },
                testing::ThrowsMessage<UsageError>(HasSubstr(path)));
  }
}

}  // namespace
}  // namespace pulvinar::options
