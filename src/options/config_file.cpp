#include "options/config_file.h"

#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <system_error>
#include <vector>

#include "core/error.h"
#include "core/text.h"
#include "options/option.h"
#include "options/shapes.h"
#include "options/suggestion.h"
#include "options/text_file.h"

namespace pulvinar::options {
namespace {

constexpr std::size_t kMaxConfigBytes = std::size_t{16} << 20U;  // Room for the most inputs.

std::string_view line_of(std::string_view text, std::size_t number) {
  for (; number > 1 && !text.empty(); --number) {
    text.remove_prefix(std::min(text.find('\n'), text.size() - 1) + 1);
  }
  return text.substr(0, text.find('\n'));
}

/// The usual causes of a line that is not TOML.
std::string_view syntax_remedy(std::string_view line) {
  const auto has = [&](std::string_view part) { return line.find(part) != std::string_view::npos; };
  if (has("“") || has("”") || has("‘") || has("’")) return "use straight quotes, not curly ones";
  if (has("\u00A0")) return "replace the no-break space with a plain one";
  if (has("\\")) return "put text that holds a backslash in single quotes";
  return "write one key = value a line, with text in quotes and a point in fractions";
}

toml::table parse_toml(std::string_view bytes, std::string_view name) {
  const std::optional<std::string> text = to_utf8(bytes);
  if (!text) throw UsageError(fmt::format("{}: this is not text; save it as UTF-8", name));
  // toml++ would report a bad byte at the start of the block that it was decoding.
  if (const std::size_t valid = utf8_prefix(*text); valid < text->size()) {
    const auto line = 1 + std::count(text->data(), text->data() + valid, '\n');
    throw UsageError(fmt::format("{}:{}: this is not UTF-8; save the file as UTF-8", name, line));
  }
  try {
    return toml::parse(*text);
  } catch (const toml::parse_error& error) {
    const std::size_t line = error.source().begin.line;
    throw UsageError(fmt::format("{}:{}: {}; {}", name, line, error.description(),
                                 syntax_remedy(line_of(*text, line))));
  }
}

/// A single value as it would be typed after a flag.
std::string scalar_text(const toml::node& node) {
  if (const auto* text = node.as_string()) {
    if (text->get().find('\0') == std::string::npos) return text->get();
    throw UsageError("the text holds a null character; remove it");
  }
  if (const auto* flag = node.as_boolean()) return flag->get() ? "true" : "false";
  if (const auto* integer = node.as_integer()) return std::to_string(integer->get());
  if (const auto* number = node.as_floating_point()) return fmt::format("{}", number->get());
  if (const auto* clock = node.as_time()) {
    const toml::time& time = clock->get();
    return fmt::format("{}:{:02}:{:02}.{:09}", time.hour, time.minute, time.second,
                       time.nanosecond);
  }
  throw UsageError("give one value: a number, true, false, or text in quotes");
}

/// A name that is a number or `true` is more likely a mistake than a file.
std::string path_text(const toml::node& node) {
  if (!node.is_string()) throw UsageError("give a name in quotes");
  return scalar_text(node);
}

std::vector<std::string> items(const toml::node& node, std::string (*text_of)(const toml::node&)) {
  if (!node.is_array()) return {text_of(node)};
  std::vector<std::string> texts;
  for (const toml::node& item : *node.as_array()) texts.push_back(text_of(item));
  return texts;
}

/// From NAME = [[X, Y], ...].
std::string shapes_text(const toml::table& shapes) {
  const auto point_text = [](const toml::node& point) {
    return joined(items(point, scalar_text), ",");
  };
  std::vector<std::string> texts;
  for (const auto& [name, points] : shapes) {
    check_shape_name(name.str());
    texts.push_back(fmt::format("{}={}", name.str(), joined(items(points, point_text), " ")));
  }
  return joined(texts, ";");
}

std::string value_text(const toml::node& node, Parameter::Kind kind) {
  using Kind = Parameter::Kind;
  if (kind == Kind::output) return path_text(node);
  if (kind == Kind::shapes && node.is_table()) return shapes_text(*node.as_table());
  if (kind == Kind::stages) return joined(items(node, scalar_text), " ! ");
  return kind == Kind::list ? joined(items(node, scalar_text), ",") : scalar_text(node);
}

void check_version(const toml::node& node) {
  const int version = parse_integer(scalar_text(node), {1, 9999});
  if (version <= kConfigVersion) return;
  throw UsageError(
      fmt::format("the file is of format {}, and this build reads up to {}; upgrade "
                  "Pulvinar",
                  version, kConfigVersion));
}

using Options = std::span<const Option* const>;

[[noreturn]] void refuse_key(std::string_view key, const toml::node& node, Options known,
                             std::vector<std::string_view> keys) {
  const bool has_cameras = std::ranges::count(keys, "cameras") > 0;
  if (key == "cameras" && node.is_table()) {
    throw UsageError("the section 'cameras' is for 'pulvinar watch', at the top level");
  }
  for (const Option* option : known) keys.push_back(option->name);
  const auto meant = nearest(key, keys);
  if ((node.is_table() || node.is_array_of_tables()) && !meant) {
    throw UsageError(fmt::format("unknown section '{}'; {}", key,
                                 has_cameras ? "a camera's is [cameras.NAME]"
                                             : "keys stand at the top level, with no sections"));
  }
  if (meant) throw UsageError(fmt::format("unknown key '{}'; did you mean '{}'?", key, *meant));
  throw UsageError(fmt::format("unknown key '{}'; the keys are {}", key, alternatives(keys)));
}

const Option* option_among(Options known, std::string_view key) {
  const auto found = std::ranges::find(known, key, &Option::name);
  return found == known.end() ? nullptr : *found;
}

/// Reads one file's tables. Each mistake is reported with its line.
class ConfigReader {
 public:
  /// Without `camera_options`, the file may have no cameras.
  ConfigReader(std::string_view name, Options options, Options camera_options = {})
      : name_(name), options_(options), camera_options_(camera_options) {}

  RigFile read(std::string_view bytes) {
    const toml::table document = parse_toml(bytes, name_);
    for (const toml::key* key : in_order(document)) {
      const toml::node& node = *document.get(key->str());
      if (const Option* option = option_among(options_, key->str())) {
        file_.values.push_back(read_value(*option, *key, node));
      } else if (key->str() == "cameras" && !camera_options_.empty() && node.is_table()) {
        const toml::table& cameras = *node.as_table();
        for (const toml::key* name : in_order(cameras)) read_camera(*name, *cameras.get(*name));
      } else {
        naming_errors(where(*key), [&] { read_other(key->str(), node); });
      }
    }
    return std::move(file_);
  }

 private:
  /// The version goes first, since it explains keys that are unknown; the rest go by their lines.
  static std::vector<const toml::key*> in_order(const toml::table& table) {
    std::vector<const toml::key*> keys;
    for (const auto& entry : table) keys.push_back(&entry.first);
    std::ranges::stable_sort(keys, {}, [](const toml::key* key) {
      return key->str() == "version" ? 0 : key->source().begin.line;
    });
    return keys;
  }

  [[nodiscard]] std::string where(const toml::key& key) const {
    return fmt::format("{}:{}", name_, key.source().begin.line);
  }

  [[nodiscard]] Assignment read_value(const Option& option, const toml::key& key,
                                      const toml::node& node) const {
    const auto checked = [&](const toml::key& at, const toml::node& value) {
      return naming_errors(fmt::format("{}: {}", where(at), option.name), [&] {
        Settings scratch;
        std::string text = value_text(value, option.kind);
        option.set(scratch, text);
        return text;
      });
    };
    if (option.kind == Parameter::Kind::shapes && node.is_table()) {  // Each has its own line.
      for (const auto& [name, points] : *node.as_table()) {
        toml::table shape;
        shape.insert(name, points);
        checked(name, shape);
      }
    }
    return {&option, checked(key, node)};
  }

  void read_other(std::string_view key, const toml::node& node) {
    if (key == "version") return naming_errors(key, [&] { check_version(node); });
    if (key == "inputs") {
      file_.inputs = naming_errors(key, [&] { return items(node, path_text); });
      return;
    }
    if (camera_options_.empty()) refuse_key(key, node, options_, {"version", "inputs"});
    if (key == "cameras") throw UsageError("give each camera a section: [cameras.NAME]");
    refuse_key(key, node, options_, {"version", "inputs", "cameras"});
  }

  void read_camera(const toml::key& name, const toml::node& node) {
    CameraSection camera{std::string(name.str()), where(name)};
    if (!node.is_table()) {
      throw UsageError(camera.where + ": give each camera a section: [cameras.NAME]");
    }
    for (const toml::key* key : in_order(*node.as_table())) {
      const toml::node& value = *node.as_table()->get(key->str());
      if (const Option* option = option_among(camera_options_, key->str())) {
        camera.values.push_back(read_value(*option, *key, value));
        continue;
      }
      naming_errors(where(*key), [&] {
        if (option_among(options_, key->str()) != nullptr || key->str() == "version") {
          throw UsageError(
              fmt::format("'{}' is for the whole rig; move it above the first camera", key->str()));
        }
        if (key->str() != "input") refuse_key(key->str(), value, camera_options_, {"input"});
        camera.input = naming_errors("input", [&] { return path_text(value); });
      });
    }
    file_.cameras.push_back(std::move(camera));
  }

  std::string_view name_;
  Options options_;
  Options camera_options_;
  RigFile file_;
};

std::string read_config_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string bytes = read_until_over(file, kMaxConfigBytes);
  if (bytes.size() > kMaxConfigBytes) {
    throw UsageError(fmt::format("{} is over {} MiB, too large for a config file; check the path",
                                 path, kMaxConfigBytes >> 20U));
  }
  if (!file.eof()) {
    throw UsageError(fmt::format("cannot read the config file {}: {}; check the path", path,
                                 std::generic_category().message(errno)));
  }
  return bytes;
}

}  // namespace

void apply_config(std::string_view bytes, std::string_view name, Settings& settings) {
  const std::vector<const Option*> known = options_for(settings.product);
  RigFile file = ConfigReader(name, known).read(bytes);
  for (const auto& [option, value] : file.values) option->set(settings, value);
  if (file.inputs) settings.inputs = std::move(*file.inputs);
}

void apply_config_file(const std::string& path, Settings& settings) {
  apply_config(read_config_file(path), path, settings);
}

RigFile read_rig_file(const std::string& path, Options options, Options camera_options) {
  return ConfigReader(path, options, camera_options).read(read_config_file(path));
}

}  // namespace pulvinar::options
