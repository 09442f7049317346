#include "options/network_file.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/parse.h"
#include "options/toml_file.h"
#include "options/values.h"

namespace pulvinar::options {
namespace {

using models::DetectorHead;
using models::NetworkDescription;

template <class Enum>
Enum choice_of(const toml::node& node, std::string_view names) {
  return static_cast<Enum>(parse_choice(scalar_text(node), split(names, '|')));
}

/// One number for all three channels, or one for each.
std::array<float, 3> channel_values(const toml::node& node, NumberRange range) {
  std::vector<std::string> texts = items(node, scalar_text);
  if (texts.size() == 1) texts.assign(3, std::string(texts[0]));
  if (texts.size() != 3) throw UsageError("give one number, or one for each of the three channels");
  std::array<float, 3> values{};
  std::ranges::transform(texts, values.begin(),
                         [&](const std::string& text) { return parse_number(text, range); });
  return values;
}

/// "NAME", or ["NAME", COLUMN].
models::OutputField field_of(const toml::node& node) {
  const std::vector<std::string> parts = items(node, scalar_text);
  if (parts.empty() || parts.size() > 2)
    throw UsageError(R"(write "OUTPUT" or ["OUTPUT", COLUMN])");
  return {parts[0], parts.size() == 2 ? parse_integer(parts[1], {0, 1e6}) : 0};
}

class NetworkFileReader {
 public:
  explicit NetworkFileReader(const std::string& path) : path_(path) {}

  NetworkDescription read() {
    const toml::table document = parse_toml(read_config_file(path_), path_);
    const auto later = [](const toml::node& /*node*/) {};
    read_keys(document, {{"version",
                          [](const toml::node& node) { check_version(node, kNetworkFileVersion); }},
                         {"model", [&](const toml::node& node) { found_.file = path_text(node); }},
                         {"classes", [&](const toml::node& node) { read_classes(node); }},
                         {"input", later},
                         {"output", later}});
    if (found_.file.empty()) throw UsageError(path_ + R"(: name the network: model = "FILE.onnx")");
    found_.file = std::filesystem::path(path_).parent_path() / found_.file;
    if (const toml::node* input = document.get("input")) read_input(section(*input));
    if (const toml::array* heads = document["output"].as_array()) {
      for (const toml::node& head : *heads) read_head(section(head));
    } else if (const toml::node* head = document.get("output")) {
      read_head(section(*head));
    }
    return found_;
  }

 private:
  [[nodiscard]] std::string where(const toml::source_region& place) const {
    return fmt::format("{}:{}", path_, place.begin.line);
  }

  [[nodiscard]] const toml::table& section(const toml::node& node) const {
    if (node.is_table()) return *node.as_table();
    throw UsageError(where(node.source()) + ": this is a section, as in [input] or [output]");
  }

  void read_keys(const toml::table& table, const KeyReaders& readers) const {
    options::read_keys(path_, table, readers);
  }

  void read_classes(const toml::node& node) {
    for (const std::string& name : items(node, path_text)) {
      if (printable(name) != name) refuse_value(printable(name), "one line of text");
      found_.classes.push_back(name);
    }
  }

  void read_input(const toml::table& table) {
    using Node = const toml::node&;
    read_keys(table,
              {{"size",
                [&](Node node) {
                  found_.size = parse_network_size(joined(items(node, scalar_text), "x"));
                }},
               {"fit",
                [&](Node node) {
                  found_.fit = choice_of<models::InputFit>(node, "corner|centre|stretch");
                }},
               {"channels", [&](Node node) { found_.is_bgr = choice_of<bool>(node, "rgb|bgr"); }},
               {"mean",
                [&](Node node) {
                  found_.mean = channel_values(node, {-1e4, 1e4});
                }},
               {"deviation",
                [&](Node node) {
                  found_.deviation = channel_values(node, {1e-3, 1e5});
                }},
               {"padding", [&](Node node) {
                  found_.padding = parse_integer(scalar_text(node), {0, 255});
                }}});
  }

  void read_head(const toml::table& table) {
    using Node = const toml::node&;
    DetectorHead& head = found_.heads.emplace_back();
    const auto read_strides = [&](Node node) {
      for (const std::string& text : items(node, scalar_text)) {
        head.strides.push_back(parse_integer(text, {1, 4096}));
      }
    };
    read_keys(
        table,
        {{"boxes", [&](Node node) { head.boxes = field_of(node); }},
         {"format",
          [&](Node node) {
            head.format = choice_of<DetectorHead::BoxFormat>(node, "cxcywh|xyxy|xywh|yxyx|grid");
          }},
         {"units", [&](Node node) { head.in_shares = choice_of<bool>(node, "pixels|shares"); }},
         {"strides", read_strides},
         {"scores", [&](Node node) { head.scores = field_of(node); }},
         {"activation",
          [&](Node node) {
            head.activation =
                choice_of<DetectorHead::Activation>(node, "none|sigmoid|softmax|root");
          }},
         {"objectness", [&](Node node) { head.objectness = field_of(node); }},
         {"labels", [&](Node node) { head.labels = field_of(node); }},
         {"transposed", [&](Node node) { head.transposed = parse_flag(scalar_text(node)); }}});
    if (!table.contains("boxes") || !table.contains("scores")) {
      throw UsageError(where(table.source()) + ": an output needs 'boxes' and 'scores'");
    }
    if ((head.format == DetectorHead::BoxFormat::grid) == head.strides.empty()) {
      throw UsageError(where(table.source()) + R"(: 'strides' and format = "grid" go together)");
    }
  }

  const std::string& path_;
  NetworkDescription found_;
};

}  // namespace

NetworkDescription describe_network(const std::string& path) {
  if (!lower_case(path).ends_with(".toml")) return {path};
  return NetworkFileReader(path).read();
}

}  // namespace pulvinar::options
