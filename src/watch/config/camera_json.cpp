#include "watch/config/camera_json.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

#include "core/atomic_file.h"
#include "media/locator.h"
#include "media/text.h"
#include "options/shapes.h"
#include "watch/config/rig_options.h"

namespace pulvinar::watch {
namespace {

using Json = nlohmann::ordered_json;
using options::CameraSection;

constexpr int kStateVersion = 1;

std::string member_text(const Json& value) {
  if (value.is_structured()) throw UsageError("give one value: a number, true, false, or text");
  const std::string text = value.is_string() ? value.get<std::string>() : value.dump();
  if (printable(text) != text) throw UsageError("the text holds a control character");
  return text;
}

/// From {"NAME": [[X, Y], ...]}.
std::string shapes_member_text(const Json& shapes) {
  std::string text;
  for (const auto& [name, points] : shapes.items()) {
    options::check_shape_name(name);
    text += name + '=';
    for (const Json& point : points) {
      if (point.size() != 2 || !point.is_array()) throw UsageError("write a point as [X, Y]");
      text += fmt::format("{},{} ", member_text(point[0]), member_text(point[1]));
    }
    text += ';';
  }
  return text;
}

std::string option_text(const Json& value, Parameter::Kind kind) {
  if (kind == Parameter::Kind::shapes && value.is_object()) return shapes_member_text(value);
  if (kind != Parameter::Kind::list || !value.is_array()) return member_text(value);
  std::vector<std::string> items;
  for (const Json& item : value) items.push_back(member_text(item));
  return joined(items, ",");
}

/// tls:// is left out since its query can name files, and spaces since RTMP takes options after
/// one.
std::string network_address(const std::string& input) {
  if (input.find("***") != std::string::npos) {
    throw UsageError("a secret in it is masked; send all of it, or use PATCH without it");
  }
  const bool is_network = media::locate_input(input).kind == media::LocatorKind::url &&
                          media::is_among(input.substr(0, input.find("://")),
                                          "rtsp rtsps rtmp rtmps http https srt udp rtp tcp");
  if (is_network && input.find(' ') == std::string::npos) return input;
  throw UsageError("the API takes only a network address without spaces, such as rtsp://HOST/PATH");
}

void apply_member(const std::string& key, const Json& value, CameraSection& camera) {
  if (key == "input") {
    camera.input = network_address(member_text(value));
    return;
  }
  const OptionList known = api_options();
  const auto found = std::ranges::find(known, key, &options::Option::name);
  if (found == known.end()) {
    std::vector<std::string_view> keys{"input"};
    for (const options::Option* option : known) keys.push_back(option->name);
    throw UsageError(fmt::format("the API sets only {}", alternatives(keys)));
  }
  const options::Option& option = **found;
  std::erase_if(camera.values, [&](const auto& each) { return each.option == &option; });
  if (value.is_null()) return;
  const std::string text = option_text(value, option.kind);
  if (key == "model" && text != options::kNoveltyModel && text != options::kGazeModel &&
      text != options::kClassicModel) {
    throw UsageError("the API takes only novelty, gaze or classic");
  }
  options::Settings parsed;
  option.set(parsed, text);
  camera.values.push_back({&option, option.get(parsed)});
}

void apply_members(const Json& object, CameraSection& camera) {
  if (!object.is_object())
    throw UsageError(R"(send a JSON object, such as {"input": "rtsp://..."})");
  for (const auto& member : object.items()) {
    naming_errors(printable(member.key()),
                  [&] { apply_member(member.key(), member.value(), camera); });
  }
}

}  // namespace

void apply_camera_json(std::string_view json, CameraSection& camera) {
  // Copying a value recurses, so depth is limited as it is parsed.
  const auto is_shallow = [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    constexpr int kDeepest = 8;
    if (depth > kDeepest) throw UsageError("the JSON is nested too deeply");
    return true;
  };
  apply_members(Json::parse(json, is_shallow, false), camera);
}

void write_camera_json(JsonWriter& json, const CameraSection& camera) {
  json.member("input", camera.input);
  for (const auto& [option, value] : camera.values) json.member(option->name, value);
}

std::vector<CameraSection> read_api_state(const std::string& path) {
  std::error_code problem;
  if (!std::filesystem::exists(path, problem) && !problem) return {};
  return naming_errors(path, [&] {
    std::ifstream file(path);
    if (!std::filesystem::is_regular_file(path, problem) || !file) {
      throw UsageError("it cannot be read; check its name and its permissions");
    }
    const Json state = Json::parse(file, nullptr, false);
    if (state.contains("version") && state["version"] > kStateVersion) {
      throw UsageError("it is of a later format; upgrade Pulvinar");
    }
    if (!state.contains("cameras") || !state["cameras"].is_object()) {
      throw UsageError("this is not a file that the API has written; name another");
    }
    std::vector<CameraSection> cameras;
    for (const auto& member : state["cameras"].items()) {
      apply_members(member.value(), cameras.emplace_back(CameraSection{member.key(), path}));
    }
    return cameras;
  });
}

void write_api_state(const std::string& path, std::span<const CameraSection> cameras) {
  std::string text;
  JsonWriter json(text, JsonWriter::Style::indented);
  json.begin_object().member("version", kStateVersion).key("cameras").begin_object();
  for (const CameraSection& camera : cameras) {
    write_camera_json(json.key(camera.name).begin_object(), camera);
    json.end_object();
  }
  json.end_object().end_object();
  AtomicFile file(path, true);
  fchmod(file.descriptor(), S_IRUSR | S_IWUSR);
  file.write(text + '\n');
  file.commit();
}

}  // namespace pulvinar::watch
