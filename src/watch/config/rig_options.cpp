#include "watch/config/rig_options.h"

#include <algorithm>
#include <vector>

#include "media/locator.h"
#include "media/text.h"
#include "options/binding.h"
#include "stream/jobs/names.h"
#include "stream/sinks/mqtt_address.h"
#include "watch/config/names.h"

namespace pulvinar::watch {
namespace {

using options::bind_option;
using options::Option;
using options::Settings;

std::string parse_broker(std::string_view text) {
  if (!stream::is_mqtt_address(text)) throw UsageError("write it as mqtt://HOST:1883/TOPIC");
  stream::parse_mqtt_address(text);
  return std::string(text);
}

std::string parse_store(std::string_view text) {
  if (!text.empty() && !stream::is_template(text)) return std::string(text);
  throw UsageError("name one folder; each camera gets its own below it");
}

std::string parse_token(std::string_view text) {
  constexpr std::size_t kShortest = 16;
  const auto is_visible = [](char c) { return c > ' ' && c <= '~'; };
  if (text.size() >= kShortest && std::ranges::all_of(text, is_visible)) return std::string(text);
  throw UsageError(
      "give at least 16 characters of ASCII without spaces, such as 'openssl rand -hex 16' makes");
}

// clang-format off
std::vector<Option> own_options() {
  constexpr std::string_view kRecording = "Recording";
  constexpr std::string_view kStore = "Keeping and sending events";
  constexpr std::string_view kRig = "The rig";
  return {
      bind_option(kRecording, &Settings::record, Parameter::output("record", "PATTERN",
        "Files of each camera's own packets, as in 'footage/{name}/{utc}.mp4'"),
        parse_record_pattern, std::identity()),
      bind_option(kRecording, &Settings::record_length,
        Parameter::time("record-length", {0.1, 24 * 3600}, "60",
        "A new file starts at the first key frame after this time")),
      bind_option(kRecording, &Settings::keep_days, Parameter::number("keep-days", {1e-6, 36500}, "",
        "Delete footage and events that are older. Without it, age deletes nothing")),
      bind_option(kRecording, &Settings::keep_gigabytes,
        Parameter::number("keep-gigabytes", {1e-6, 1e9}, "",
        "Delete the oldest files while the footage, or the store, is larger")),

      bind_option(kStore, &Settings::store, Parameter::output("store", "FOLDER",
        "Keep events there: in SQLite, each with a snapshot and a clip"),
        parse_store, std::identity()),
      bind_option(kStore, &Settings::clip_before, Parameter::time("clip-before", {0, 60}, "5",
        "A clip begins at least this long before its event")),
      bind_option(kStore, &Settings::clip_after, Parameter::time("clip-after", {0, 60}, "2",
        "It goes on for this long after its event has ended")),
      bind_option(kStore, &Settings::clip_length, Parameter::time("clip-length", {0, 3600}, "60",
        "It ends this long after its event's start at the latest; 0 makes no clips")),
      bind_option(kStore, &Settings::mqtt, Parameter::output("mqtt", "URL",
        "Publish events there, beside --events: mqtt://HOST/TOPIC, which may hold {name}"),
        parse_broker, std::identity()),

      bind_option(kRig, &Settings::loop, Parameter::flag("loop",
        "Play a file again when it ends, to try a rig without cameras")),
      bind_option(kRig, &Settings::api_token, Parameter::text("api-token", "SECRET", "",
        "Turn on the API of --serve, for those who know this. Put it in the config file"),
        parse_token, std::identity()),
      bind_option(kRig, &Settings::api_state, Parameter::output("api-state", "FILE",
        "Keep the cameras that the API adds, for the next start")),
  };
}
// clang-format on

void check_output(const Option& option, std::string_view target) {
  if (option.name == "events" && stream::is_mqtt_address(target)) {
    stream::parse_mqtt_address(target);
    return;
  }
  stream::is_template(target);
  if (option.name != "output" && media::locate_output(target).kind == media::LocatorKind::url) {
    throw UsageError("it cannot go to that URL; name a file, or - to pipe it on");
  }
}

/// An option of `run`, as `watch` has it.
Option adapted(Option option) {
  if (option.name == "model") option.default_text = options::kNoveltyModel;
  if (option.name == "view") option.default_text = "boxes";
  if (option.name == "tls-verify") option.default_text = "strict";
  if (option.name == "realtime") option.help = "Pace a live input too, as files always are";
  if (option.name == "overwrite" || option.name == "skip-existing") {
    option.help = "Taken from a config of 'run', and ignored: watch replaces no output";
  }
  if (option.kind == Parameter::Kind::output && option.name != "trace") {
    option.set = [plain = option](Settings& settings, std::string_view text) {
      plain.set(settings, text);
      check_output(plain, text);
    };
  }
  return option;
}

/// No shell reads a config file, and a folder named ~ is dangerous to delete.
Option without_tilde(Option option) {
  option.set = [plain = option.set](Settings& settings, std::string_view text) {
    if (text.starts_with("~/")) throw UsageError("~ is not expanded here; write the path in full");
    plain(settings, text);
  };
  return option;
}

std::vector<const Option*> options_where(bool named, std::string_view names) {
  static const std::vector<Option> all = [] {
    std::vector<Option> made = own_options();
    for (const Option& option : options::table()) made.push_back(adapted(option));
    for (Option& option : made) {
      if (option.kind == Parameter::Kind::output) option = without_tilde(option);
    }
    return made;
  }();
  std::vector<const Option*> found;
  for (const Option& option : all) {
    if (media::is_among(option.name, names) == named) found.push_back(&option);
  }
  return found;
}

}  // namespace

OptionList rig_options() {
  static const auto list = options_where(false, "");
  return list;
}

OptionList camera_options() {
  static const auto list =
      options_where(false, "devices serve trace store keep-gigabytes api-token api-state");
  return list;
}

OptionList fixed_options() {
  static const auto list = options_where(true, "devices serve trace store api-state");
  return list;
}

OptionList api_options() {
  static const auto list = options_where(
      true,
      "model no-centre-prior size fps hold sensitivity min-area masks zones lines event-delay "
      "event-gap view opacity video-track decoder open-timeout read-timeout rtsp-transport "
      "detect-on detect-budget detect-classes detect-confidence "
      "tls-verify record-length clip-before clip-after clip-length");
  return list;
}

Settings default_settings() {
  Settings settings;
  settings.model = options::kNoveltyModel;
  settings.view = models::View::boxes;
  settings.tls_verify = media::TlsVerify::strict;
  settings.is_service = true;
  return settings;
}

}  // namespace pulvinar::watch
