#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>

#include "watch/storage/database.h"

namespace pulvinar::watch {

struct Retention {
  /// Of each camera of the rig. What an earlier camera has left is kept as long as it last said.
  std::map<std::string, std::optional<double>> days;
  std::optional<double> gigabytes;
};

/// Stores `days` in the column `keep_days` of the table `cameras`. Returns the time before which
/// each camera's things are too old, for those that have a limit.
std::map<std::string, std::chrono::system_clock::time_point> age_limits(Database& database,
                                                                        const Retention& retention);

}  // namespace pulvinar::watch
