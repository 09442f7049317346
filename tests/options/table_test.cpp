#include <gmock/gmock.h>

#include <set>

#include "core/error.h"
#include "options/option.h"
#include "options/suggestion.h"
#include "support/scratch_folder.h"
#include "support/source_tree.h"

namespace pulvinar::options {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

/// The table's, and then those that only one command has.
std::vector<const Option*> every_option() {
  std::vector<const Option*> all = options_for(Product::view);
  for (const Product product : {Product::reframed, Product::encoded}) {
    for (const Option* option : options_for(product)) {
      if (std::ranges::count(all, option) == 0) all.push_back(option);
    }
  }
  return all;
}

Settings with(std::string_view name, std::string_view text) {
  const std::vector<const Option*> all = every_option();
  Settings settings;
  all.at(std::ranges::find(all, name, &Option::name) - all.begin())->set(settings, text);
  return settings;
}

void expect_refused(std::string_view name, std::initializer_list<const char*> texts) {
  for (const char* text : texts) EXPECT_THROW(with(name, text), UsageError) << name << " " << text;
}

std::string accepted_values(const Parameter& value) {
  if (!value.takes_value()) return "";
  if (value.range.most > 0) {
    return fmt::format("{} to {}{}", value.range.least, value.range.most,
                       value.kind == Parameter::Kind::time ? " s" : "");
  }
  std::string text = "`";
  for (const char c : value.placeholder) text += c == '|' ? "`, `" : std::string(1, c);
  return text + "`";
}

std::string reference_tables() {
  std::string page;
  std::string_view group;
  for (const Option* each : every_option()) {
    const Option& option = *each;
    if (option.group != group) {
      page += fmt::format("\n## {}\n\n| Option | Value | Default | Meaning |\n|---|---|---|---|\n",
                          option.group);
    }
    group = option.group;
    const std::string fallback(option.default_text);
    page += fmt::format("| {}`--{}` | {} | {} | {} |\n",
                        option.letter == 0 ? "" : fmt::format("`-{}`, ", option.letter),
                        option.name, accepted_values(option),
                        fallback.empty() ? "" : "`" + fallback + "`", option.help);
  }
  return page;
}

TEST(OptionTable, EqualsTheReferencePage) {
  constexpr std::string_view kMark = "<!-- The rest of this page is made from the table. -->\n";
  const std::string page = test::read_file(test::source_path("docs/options.md"));
  ASSERT_THAT(page, HasSubstr(kMark));
  const std::string current = page.substr(0, page.find(kMark) + kMark.size()) + reference_tables();
  if (page == current) return;
  const auto copy = std::filesystem::temp_directory_path() / "pulvinar-options.md";
  test::write_file(copy, current);
  FAIL() << "docs/options.md is out of date; replace it by " << copy;
}

TEST(OptionTable, HasNoNameOrLetterTwice) {
  std::set<std::string> seen{"version", "inputs", "config", "json", "h", "q", "v"};
  for (const Option* each : every_option()) {
    const Option& option = *each;
    EXPECT_TRUE(seen.emplace(option.name).second) << option.name;
    EXPECT_TRUE(option.letter == 0 || seen.emplace(1, option.letter).second) << option.name;
  }
}

TEST(OptionTable, EveryDefaultAndChoiceReadsBack) {
  for (const Option* each : every_option()) {
    const Option& option = *each;
    const std::string fallback(option.default_text);
    EXPECT_EQ(option.get({}), option.takes_value() ? fallback : "false") << option.name;
    EXPECT_TRUE(fallback.empty() || with(option.name, fallback) == Settings{}) << option.name;
    for (const std::string_view choice : option.choices()) {
      EXPECT_EQ(option.get(with(option.name, choice)), choice);
    }
  }
}

TEST(OptionTable, ChoicesNameTheirEnumerators) {
  EXPECT_EQ(with("view", " MAP ").view, models::View::map);
  EXPECT_EQ(with("pathway", "static").pathway, models::Pathway::static_only);
  EXPECT_EQ(with("decoder", "hardware").decoder, media::DecoderChoice::hardware);
  EXPECT_EQ(with("placement", "streams").placement, Placement::streams);
  EXPECT_EQ(with("placement", "segments").placement, Placement::segments);
  EXPECT_EQ(with("rtsp-transport", "udp").rtsp_transport, media::RtspTransport::udp);
  EXPECT_EQ(with("tls-verify", "strict").tls_verify, media::TlsVerify::strict);
  EXPECT_THAT([] { with("view", "heat"); },
              ThrowsMessage<UsageError>(HasSubstr("use overlay, map, panel, picture or boxes")));
}

TEST(OptionTable, NumbersStayInTheirRange) {
  EXPECT_EQ(with("opacity", "0").opacity, 0);
  EXPECT_EQ(with("opacity", ".5").opacity, 0.5);
  expect_refused("opacity", {"", "1.01", "-0.1", "nan", "inf", "50%", "0,5"});
  expect_refused("quality", {"64", "-1", "2.5", "99999999999", "high"});
}

TEST(OptionTable, TimesAreSecondsOrClockTimes) {
  EXPECT_EQ(with("start", "90.5").start, 90.5);
  EXPECT_EQ(with("start", "1:30.5").start, 90.5);
  EXPECT_EQ(with("start", "01:02:03").start, 3723);
  expect_refused("start", {"-1", "-0:30", "1:60", "1:-5", "1.5:00", "1:", ":5", "1:1:1:1", "1e99"});
  expect_refused("duration", {"0"});
}

TEST(OptionTable, SizesHaveThreeForms) {
  EXPECT_EQ(with("size", "640").size, models::SizeRequest(models::LongerSide{640}));
  EXPECT_EQ(with("size", "640X480").size, models::SizeRequest(Size{640, 480}));
  EXPECT_EQ(with("size", "Native").size, models::SizeRequest(models::NativeSize{}));
  expect_refused("size", {"0", "8193", "640x", "x480", "640x-1", "8192x8192", "1x2x3", "720p"});
}

TEST(OptionTable, ACameraModeIsChecked) {
  EXPECT_EQ(with("camera-size", "1280X720").camera_size, (Size{1280, 720}));
  EXPECT_EQ(with("camera-format", "MJPEG").camera_format, "mjpeg");
  expect_refused("camera-size", {"720", "0x1", "20000x10", "native"});
  expect_refused("camera-format", {"", "jpg"});
}

TEST(OptionTable, AnAspectIsTwoTermsOrOne) {
  for (const char* text : {"9:16", " 9 / 16 ", "1080x1920", "4.5:8"}) {
    EXPECT_EQ(with("aspect", text).aspect, (Ratio{9, 16})) << text;
  }
  EXPECT_EQ(with("aspect", "2.39").aspect, (Ratio{239, 100}));
  expect_refused("aspect", {"", "9:", ":16", "0:1", "-9:16", "9:16:1", "2,39", "101:1", "nan",
                            "square", "1e30:1e30", "99999999.001:99999999"});
}

TEST(OptionTable, AnAddressIsOnLoopbackUnlessItNamesAHost) {
  EXPECT_EQ(with("serve", "8080").serve, (Address{"127.0.0.1", 8080}));
  EXPECT_EQ(with("serve", ":8080").serve, (Address{"127.0.0.1", 8080}));
  EXPECT_EQ(with("serve", "0.0.0.0:80").serve, (Address{"0.0.0.0", 80}));
  EXPECT_EQ(with("serve", "[::1]:0").serve, (Address{"::1", 0}));
  expect_refused("serve", {"", "65536", "localhost", "::1", "[]:80", "http://localhost:80"});
}

TEST(OptionTable, APinMustBeAmongTheDevices) {
  Settings settings = with("static-device", "cuda:1");
  check_consistency(settings);
  find_option("devices")->set(settings, "cuda:0,cpu");
  EXPECT_THAT([&] { check_consistency(settings); },
              ThrowsMessage<UsageError>(HasSubstr("--static-device cuda:1")));
  expect_refused("static-device", {"cpu,cpu"});
}

TEST(Nearest, FindsSlipsAndNothingElse) {
  const std::vector<std::string_view> names{"meta", "maps", "opacity", "output", "skip-existing"};
  EXPECT_EQ(nearest("opactiy", names), "opacity");
  EXPECT_EQ(nearest("Skip_Existing", names), "skip-existing");
  EXPECT_EQ(nearest("out", names), "output");
  EXPECT_EQ(nearest("metadata", names), "meta");
  EXPECT_EQ(nearest("banana", names), std::nullopt);
}

}  // namespace
}  // namespace pulvinar::options
