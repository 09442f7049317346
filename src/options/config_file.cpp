#include "options/config_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "core/error.h"
#include "core/text.h"
#include "options/option.h"
#include "options/shapes.h"
#include "options/suggestion.h"
#include "options/toml_file.h"

namespace pulvinar::options {
namespace {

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
  refuse_unknown_key(key, keys);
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
    if (key == "version") return naming_errors(key, [&] { check_version(node, kConfigVersion); });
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
