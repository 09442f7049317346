#include "watch/config/rig_config.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "core/limits.h"
#include "core/redact.h"
#include "stream/jobs/inputs.h"
#include "stream/jobs/names.h"
#include "stream/sinks/encoder_options.h"
#include "stream/sinks/mqtt_address.h"
#include "watch/config/names.h"
#include "watch/config/rig_options.h"

namespace pulvinar::watch {
namespace {

namespace fs = std::filesystem;

/// As `run` names its outputs, but without tokens, since this name is in every record.
std::string name_for(const stream::Input& input, const std::vector<CameraSection>& others) {
  constexpr std::size_t kRoomForNumber = 5;
  std::string name = input.name;
  if (input.locator.kind == media::LocatorKind::url) {
    name = stream::name_of({media::LocatorKind::url, input.locator.display()});
  }
  name = printable(name).substr(0, kLongestName - kRoomForNumber);
  name.resize(utf8_prefix(name));
  std::string unique = name;
  for (int number = 2; std::ranges::count(others, unique, &CameraSection::name) > 0; ++number) {
    unique = fmt::format("{}-{}", name, number);
  }
  return unique;
}

/// Who writes each file, so that none is written in two ways.
class Claims {
 public:
  /// Several cameras may write lines of one kind to one file.
  void add(const std::string& target, std::string_view key, const CameraSection& camera) {
    if (target.empty() || target == "/dev/null" || stream::is_mqtt_address(target)) return;
    const auto [claim, is_new] =
        claims_.try_emplace(fs::absolute(target).lexically_normal(), Claim{key, camera.name});
    const auto& [other_key, other] = claim->second;
    if (is_new || (key == other_key && (key == "meta" || key == "events" || key == "input")))
      return;
    if (key == other_key) {
      throw UsageError(fmt::format("{}: '{}' writes there too; put {{name}} in it", key, other));
    }
    throw UsageError(fmt::format("{}: {} is the {} of '{}' too; name another", key,
                                 redact_address(target), other_key, other));
  }

 private:
  struct Claim {
    std::string_view key;
    std::string camera;
  };

  std::map<fs::path, Claim> claims_;
};

}  // namespace

void check_input_exists(const std::string& input) {
  const media::Locator locator = media::locate_input(input);
  std::error_code ignored;
  if (locator.kind != media::LocatorKind::file) return;
  if (fs::is_directory(input, ignored)) throw UsageError("its input is a folder; name one file");
  if (fs::exists(input, ignored) || input.starts_with("/dev/")) return;  // It may come later.
  throw UsageError(fmt::format("there is no input {}; check the name", locator.display()));
}

std::string place_of(const CameraSection& camera) {
  return fmt::format("{}{}camera '{}'", camera.where, camera.where.empty() ? "" : ": ",
                     printable(camera.name));
}

std::string output_for(const std::string& target, const std::string& camera, int stream) {
  if (stream::is_mqtt_address(target)) return target;
  const bool is_url = media::locate_output(target).kind == media::LocatorKind::url;
  return stream::fill_template(
      target, is_url ? stream::percent_encoded(camera, " /?#&=@:") : path_part(camera), stream);
}

options::Settings RigConfig::settings_of(const CameraSection& camera) const {
  check_camera_name(camera.name);
  if (camera.input.empty()) throw UsageError(R"(it has no input; add input = "rtsp://...")");
  options::Settings settings = defaults;
  for (const auto& [option, value] : camera.values) {
    naming_errors(option->name, [&] { option->set(settings, value); });
  }
  settings.inputs = {camera.input};
  settings.realtime |= !stream::may_be_live(media::locate_input(camera.input));
  settings.overwrite = false;
  options::check_consistency(settings);
  stream::check_extension("meta", settings.meta, {".jsonl", ".json"});
  stream::check_extension("maps", settings.maps, {".npy", ".png"});
  if (!stream::is_mqtt_address(settings.events)) {
    stream::check_extension("events", settings.events, {".jsonl", ".json"});
  }
  if (!settings.output.empty()) {
    media::check_encoder_options(settings.output, stream::encoder_options(settings));
  }
  return settings;
}

void RigConfig::check_together() const {
  if (cameras.size() > limits::kLiveInputs) {
    throw UsageError(fmt::format("a rig has at most {} cameras", limits::kLiveInputs));
  }
  if (cameras.empty() && defaults.api_token.empty()) {
    throw UsageError("there is no camera; name an address, or a config file with [cameras.NAME]");
  }
  if (std::ranges::count(cameras, "-", &CameraSection::input) > 1) {
    throw UsageError("only one camera can read standard input");
  }
  Claims claims;
  for (int number = 0; const CameraSection& camera : cameras) {
    naming_errors(place_of(camera), [&] {
      const options::Settings settings = settings_of(camera);
      if (camera.input != "-") claims.add(camera.input, "input", camera);
      claims.add(file_name(settings.record, camera.name, number, {}), "record", camera);
      for (const auto& [key, target] : {std::pair("output", settings.output),
                                        {"maps", settings.maps},
                                        {"meta", settings.meta},
                                        {"events", settings.events}}) {
        claims.add(output_for(target, camera.name, number), key, camera);
      }
    });
    ++number;
  }
}

RigConfig read_rig_config(const RigSource& source) {
  options::RigFile file;
  if (!source.config_file.empty()) {
    file = options::read_rig_file(source.config_file, rig_options(), camera_options());
  }
  RigConfig config{default_settings(), std::move(file.cameras)};
  for (const auto& values : {file.values, source.flags}) {
    for (const auto& [option, value] : values) option->set(config.defaults, value);
  }
  const auto inputs = source.inputs.empty() && file.inputs ? *file.inputs : source.inputs;
  if (!inputs.empty()) {
    for (const stream::Input& input : stream::expand_inputs(inputs)) {
      config.cameras.push_back({name_for(input, config.cameras), "", input.locator.text});
    }
  }
  if (!config.defaults.api_token.empty() && !config.defaults.serve) {
    throw UsageError("api-token: the API has no port; add serve = 8080");
  }
  return config;
}

}  // namespace pulvinar::watch
