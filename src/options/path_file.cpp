#include "options/path_file.h"

#include <fmt/core.h>

#include <span>

#include "core/parameter.h"
#include "core/parse.h"
#include "options/toml_file.h"

namespace pulvinar::options {
namespace {

using models::Layout;
using models::PathShot;

class PathReader {
 public:
  explicit PathReader(const std::string& name) : name_(name) {}

  [[nodiscard]] std::vector<PathShot> read(const toml::table& document) const {
    read_keys(
        name_, document,
        {{"version", [](Node node) { check_version(node, kPathFileVersion); }}, {"shot", &later}});
    std::vector<PathShot> shots;
    for (const toml::table* table : tables(document, "shot", "[[shot]]")) {
      const PathShot shot = read_shot(*table);
      if (!shots.empty() && shot.start <= shots.back().start) {
        refuse(*table, "this shot must start after the one before it");
      }
      shots.push_back(shot);
    }
    if (shots.empty())
      throw UsageError(name_ + ": it has no [[shot]]; --save-path writes such files");
    return shots;
  }

 private:
  using Node = const toml::node&;

  static void later(Node /*node*/) {}

  static double time_of(Node node) {
    constexpr double kYear = 365 * 24 * 3600;
    return Parameter::time("time", {-kYear, kYear}, "", "").to_number(scalar_text(node));
  }

  static auto share_reader(float& share, double least = 0) {
    return [&share, least](Node node) {
      share = static_cast<float>(parse_number(scalar_text(node), {least, 1}));
    };
  }

  [[noreturn]] void refuse(Node node, std::string_view problem) const {
    throw UsageError(fmt::format("{}:{}: {}", name_, node.source().begin.line, problem));
  }

  [[nodiscard]] std::vector<const toml::table*> tables(const toml::table& parent,
                                                       std::string_view key,
                                                       std::string_view example) const {
    std::vector<const toml::table*> found;
    const toml::node* node = parent.get(key);
    if (node == nullptr) return found;
    if (!node->is_array_of_tables()) refuse(*node, fmt::format("write it as {}", example));
    for (Node each : *node->as_array()) found.push_back(each.as_table());
    return found;
  }

  [[nodiscard]] PathShot read_shot(const toml::table& table) const {
    PathShot shot;
    const auto read_layout = [&](Node node) {
      shot.layout = static_cast<Layout>(parse_choice(scalar_text(node), models::kLayoutNames));
    };
    read_keys(name_, table,
              {{"start", [&](Node node) { shot.start = time_of(node); }},
               {"layout", read_layout},
               {"keys", &later},
               {"panes", &later}});
    for (const toml::table* each : tables(table, "keys", "keys = [{ time = 0, x = 0.5 }]")) {
      models::Key key{shot.start};
      read_keys(name_, *each,
                {{"time", [&](Node node) { key.time = time_of(node); }},
                 {"x", share_reader(key.centre.x)},
                 {"y", share_reader(key.centre.y)}});
      constexpr double kShortestMove = 0.0005;
      if (!shot.keys.empty() && key.time < shot.keys.back().time + kShortestMove) {
        refuse(*each,
               "this key must come after the one before it; for a cut, start a new [[shot]]");
      }
      shot.keys.push_back(key);
    }
    if (shot.keys.empty()) shot.keys.push_back({shot.start});
    if (shot.keys.size() > 1 && shot.keys.back().time < shot.start) {
      refuse(table, "its keys all come before its start; their times are the input's");
    }
    if (shot.layout == Layout::split) {
      read_panes(table, shot);
    } else if (table.contains("panes") && !table.contains("layout")) {
      refuse(table, R"(it has panes; add layout = "split")");
    }
    return shot;
  }

  void read_panes(const toml::table& table, PathShot& shot) const {
    constexpr std::string_view kExample = "panes = [{ x = 0.25 }, { x = 0.75 }]";
    constexpr double kNarrowest = 0.01;
    const auto panes = tables(table, "panes", kExample);
    if (panes.size() != shot.panes.size()) {
      refuse(table, fmt::format("a split screen needs two panes, as in {}", kExample));
    }
    for (std::size_t index = 0; models::Pane & pane : shot.panes) {
      read_keys(name_, *panes[index++],
                {{"x", share_reader(pane.centre.x)},
                 {"y", share_reader(pane.centre.y)},
                 {"width", share_reader(pane.width, kNarrowest)}});
    }
  }

  const std::string& name_;
};

}  // namespace

std::string path_file_header() {
  return fmt::format(
      "# For pulvinar reframe --path. Times are seconds of the input. x and y are a crop's "
      "centre,\n"
      "# in shares of the picture's width and height. A layout is crop, fit or split.\n"
      "version = {}\n",
      kPathFileVersion);
}

std::string to_toml(const PathShot& shot) {
  std::string text = fmt::format("\n[[shot]]\nstart = {:.3f}\nlayout = \"{}\"\n", shot.start,
                                 name_of(shot.layout));
  if (shot.layout == Layout::fit) return text;
  if (shot.layout == Layout::split) {
    text += "panes = [\n";
    for (const auto& [centre, width] : shot.panes) {
      text += fmt::format("  {{ x = {:.4f}, y = {:.4f}, width = {:.4f} }},\n", centre.x, centre.y,
                          width);
    }
    return text + "]\n";
  }
  // A crop rests after its last key, so equal ones at the end say nothing.
  std::span keys(shot.keys);
  while (keys.size() > 1 && keys.back().centre == keys[keys.size() - 2].centre) {
    keys = keys.first(keys.size() - 1);
  }
  text += "keys = [\n";
  for (const auto& [time, centre] : keys) {
    text +=
        fmt::format("  {{ time = {:.3f}, x = {:.4f}, y = {:.4f} }},\n", time, centre.x, centre.y);
  }
  return text + "]\n";
}

std::vector<PathShot> parse_path(std::string_view bytes, const std::string& name) {
  return PathReader(name).read(parse_toml(bytes, name));
}

std::vector<PathShot> read_path_file(const std::string& path) {
  return parse_path(read_config_file(path), path);
}

}  // namespace pulvinar::options
