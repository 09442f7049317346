#pragma once

#include <toml++/toml.h>

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

// What the readers of TOML files share. Each function throws UsageError.
namespace pulvinar::options {

std::string read_config_file(const std::string& path);

/// `bytes` are in any encoding that `to_utf8` knows. A mistake starts with `name` and its line.
toml::table parse_toml(std::string_view bytes, std::string_view name);

/// A single value as it would be typed after a flag.
std::string scalar_text(const toml::node& node);
std::string path_text(const toml::node& node);

/// Of an array, or of one value.
std::vector<std::string> items(const toml::node& node, std::string (*text_of)(const toml::node&));

void check_version(const toml::node& node, int newest);

/// The version goes first, since it explains keys that are unknown; the rest go by their lines.
std::vector<const toml::key*> in_order(const toml::table& table);

/// Suggests the nearest of `keys`, or else lists them.
[[noreturn]] void refuse_unknown_key(std::string_view key,
                                     const std::vector<std::string_view>& keys);

using KeyReaders = std::map<std::string_view, std::function<void(const toml::node&)>>;

/// Gives each value of `table` to its key's reader. A mistake starts with `file` and its line.
void read_keys(std::string_view file, const toml::table& table, const KeyReaders& readers);

}  // namespace pulvinar::options
