#include "options/toml_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "core/parse.h"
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

}  // namespace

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

void check_version(const toml::node& node, int newest) {
  const int version = parse_integer(scalar_text(node), {1, 9999});
  if (version <= newest) return;
  throw UsageError(
      fmt::format("the file is of format {}, and this build reads up to {}; upgrade "
                  "Pulvinar",
                  version, newest));
}

std::vector<const toml::key*> in_order(const toml::table& table) {
  std::vector<const toml::key*> keys;
  for (const auto& entry : table) keys.push_back(&entry.first);
  std::ranges::stable_sort(keys, {}, [](const toml::key* key) {
    return key->str() == "version" ? 0 : key->source().begin.line;
  });
  return keys;
}

void refuse_unknown_key(std::string_view key, const std::vector<std::string_view>& keys) {
  const auto meant = nearest(key, keys);
  if (meant) throw UsageError(fmt::format("unknown key '{}'; did you mean '{}'?", key, *meant));
  throw UsageError(fmt::format("unknown key '{}'; the keys are {}", key, alternatives(keys)));
}

void read_keys(std::string_view file, const toml::table& table, const KeyReaders& readers) {
  std::vector<std::string_view> known;
  for (const auto& [name, reader] : readers) known.push_back(name);
  for (const toml::key* key : in_order(table)) {
    naming_errors(fmt::format("{}:{}", file, key->source().begin.line), [&] {
      if (!readers.contains(key->str())) refuse_unknown_key(key->str(), known);
      naming_errors(key->str(), [&] { readers.at(key->str())(*table.get(*key)); });
    });
  }
}

}  // namespace pulvinar::options
