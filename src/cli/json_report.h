#pragma once

#include <array>
#include <span>
#include <string>

#include "core/json.h"

namespace pulvinar::cli {

/// A command's report: an indented object of "schema" and what `write_members(json)` adds.
template <class WriteMembers>
std::string json_report(int schema, const WriteMembers& write_members) {
  std::string text;
  JsonWriter json(text, JsonWriter::Style::indented);
  write_members(json.begin_object().member("schema", schema));
  json.end_object();
  return text + '\n';
}

inline std::optional<std::string> null_if_empty(const std::string& text) {
  return text.empty() ? std::nullopt : std::optional(text);
}

inline std::array<std::span<const double>, 3> rows_of(std::span<const double, 9> matrix) {
  return {matrix.subspan(0, 3), matrix.subspan(3, 3), matrix.subspan(6, 3)};
}

}  // namespace pulvinar::cli
