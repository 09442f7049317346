#include <dlfcn.h>
#include <gmock/gmock.h>

#include <filesystem>
#include <map>
#include <sstream>

#include "api/footage.h"
#include "support/process.h"

namespace pulvinar::test {
namespace {

std::string shared_library() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path() / "../lib/libpulvinar.so.0";
}

TEST(Library, ExportsItsApiAndNothingElse) {
  const auto symbols = run_program(
      {"nm", "--dynamic", "--defined-only", "--demangle", "--just-symbols", shared_library()});
  ASSERT_EQ(symbols.status, 0) << symbols.err;
  const auto is_public = testing::MatchesRegex(
      "PULVINAR_0|(typeinfo|typeinfo name|vtable) for pulvinar::(Usage|Device)?Error@.*|"
      "pulvinar::(version|usable_devices|set_log_level|set_log_handler)[[(].*|"
      "pulvinar::(Engine|Stream|Options|OptionInfo|Object|Pipeline|Processor|Recogniser|Region|"
      "Report|"
      "Result|Vision)::"
      "[^:]*[[(].*");
  std::istringstream lines(symbols.out);
  for (std::string line; std::getline(lines, line);) EXPECT_THAT(line, is_public);
  for (const char* name : {"version()", "Processor::push(", "typeinfo for pulvinar::UsageError"}) {
    EXPECT_THAT(symbols.out, testing::HasSubstr(name));
  }
  EXPECT_THAT(run_program({"readelf", "--dynamic", shared_library()}).out,
              testing::HasSubstr("[libpulvinar.so.0]"));
}

TEST(Library, StaysLoadedForItsThreads) {
  void* library = dlopen(shared_library().c_str(), RTLD_NOW);
  ASSERT_NE(library, nullptr);
  dlclose(library);
  EXPECT_NE(dlopen(shared_library().c_str(), RTLD_NOW | RTLD_NOLOAD), nullptr);
}

TEST(Library, AStaticProcessorMayBeBusyAtExit) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto work_and_exit = [] {
    static std::optional<Processor> processor;  // Older than any static object of the library.
    processor.emplace(on_cpu());
    for (int index = 0; index < 6; ++index) processor->push(SceneFrame(index).frame());
    std::exit(0);  // NOLINT(concurrency-mt-unsafe): that is the test.
  };
  EXPECT_EXIT(work_and_exit(), testing::ExitedWithCode(0), "^$");
}

TEST(Library, LogsToAHandlerThatMayThrow) {
  std::vector<std::string> messages;
  set_log_handler([&](LogLevel, std::string_view message) {
    messages.emplace_back(message);
    throw Error("ignored");
  });
  set_log_level(LogLevel::info);
  EXPECT_THAT(Processor(on_cpu()).devices(), testing::ElementsAre("cpu"));
  set_log_level(LogLevel::warning);
  EXPECT_EQ(Processor(on_cpu()).ideal_pending(), 1);
  set_log_handler({});
  EXPECT_THAT(messages, testing::ElementsAre(testing::StartsWith("device: cpu")));
}

TEST(Options, AreValuesThatAMistakeLeavesAlone) {
  const Options original{{"size", "640"}, {"view", "MAP"}};
  Options options = original;
  options.set("size", "64x48");
  EXPECT_EQ(original.get("size"), "640");
  EXPECT_EQ(options.get("view"), "map");

  const auto refusal = [](const char* cause) {
    return testing::ThrowsMessage<UsageError>(testing::HasSubstr(cause));
  };
  EXPECT_THAT([&] { options.set("sise", "1"); }, refusal("did you mean 'size'"));
  EXPECT_THAT([&] { options.set("size", "big"); }, refusal("size: "));
  EXPECT_THAT([&] { options.set("meta", std::string("a\0b", 3)); }, refusal("zero byte"));
  const ScratchFolder folder;
  write_file(folder / "bad.toml", "size = 100\nview = 'none'");
  EXPECT_THAT([&] { options.load(folder / "bad.toml"); }, refusal("bad.toml:2"));
  EXPECT_EQ(options.get("size"), "64x48");
}

TEST(Options, DescribeThemselves) {
  std::map<std::string_view, OptionInfo> named;
  for (const OptionInfo& info : OptionInfo::all()) {
    named.emplace(info.name(), info);
    EXPECT_EQ(info.default_value(), Options().get(info.name()));
    EXPECT_EQ(info.name(), std::string(info.name().data()));
    EXPECT_EQ(info.help(), std::string(info.help().data()));
  }
  EXPECT_EQ(named.at("opacity").most(), 1);
  EXPECT_EQ(named.at("opacity").kind(), OptionInfo::Kind::number);
  EXPECT_THAT(named.at("view").choices(),
              testing::ElementsAre("overlay", "map", "panel", "picture", "boxes"));
  EXPECT_EQ(named.at("view").scope(), OptionInfo::Scope::drawing);
  EXPECT_EQ(named.at("size").scope(), OptionInfo::Scope::analysis);
  EXPECT_EQ(named.at("placement").scope(), OptionInfo::Scope::analysis);
  EXPECT_EQ(named.at("codec").scope(), OptionInfo::Scope::pipeline);
}

TEST(Examples, DoWhatTheySayAndTheLibraryIsSilent) {
  const auto spot = run_program({"follow_spot"});
  EXPECT_EQ(spot.err, "");
  EXPECT_THAT(spot.out, testing::ContainsRegex("spot at 97, 80; peak at (9.|10.), [78].\n$"));

  const ScratchFolder folder;
  const std::string frames =
      SceneFrame(0, PixelFormat::rgb).bytes() + SceneFrame(1, PixelFormat::rgb).bytes();
  write_file(folder / "frames.rgb", frames);
  const auto filtered = run_program({"overlay_filter", "64", "48"}, folder / "frames.rgb");
  EXPECT_EQ(filtered.out.size(), frames.size());
  EXPECT_FALSE(filtered.out == frames);

  const auto scene = run_program({"first_shot", write_scene(folder / "clip.y4m", 3)});
  EXPECT_EQ(scene.err, "");
  EXPECT_EQ(std::ranges::count(scene.out, '\n'), 3);
  EXPECT_EQ(run_program({"first_shot", folder / "missing.mp4"}).status, 1);
}

}  // namespace
}  // namespace pulvinar::test
