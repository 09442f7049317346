#pragma once

#include <array>
#include <nlohmann/json.hpp>

#include "cli/console.h"

namespace pulvinar::cli {

using Json = nlohmann::ordered_json;

/// A report in ASCII. Bytes that are not UTF-8, as in some file names, become U+FFFD.
inline std::string json_text(const Json& report) {
  return report.dump(2, ' ', true, Json::error_handler_t::replace) + '\n';
}

inline void print_json(const Json& report) {
  print(json_text(report));
}

inline Json rows_of(const std::array<double, 9>& matrix) {
  Json rows = Json::array();
  for (int i = 0; i < 9; i += 3) rows.push_back({matrix[i], matrix[i + 1], matrix[i + 2]});
  return rows;
}

}  // namespace pulvinar::cli
