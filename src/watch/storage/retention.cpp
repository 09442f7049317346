#include "watch/storage/retention.h"

#include "core/error.h"

namespace pulvinar::watch {

std::map<std::string, std::chrono::system_clock::time_point> age_limits(
    Database& database, const Retention& retention) {
  using Days = std::chrono::duration<double, std::chrono::days::period>;
  std::map<std::string, std::optional<double>> stored;
  database.run("SELECT name, keep_days FROM cameras", {}, [&](const Database::Row& row) {
    stored[row.text(0)] = row.is_null(1) ? std::nullopt : std::optional(row.number(1));
  });
  std::map<std::string, std::chrono::system_clock::time_point> limits;
  for (const auto& [camera, before] : stored) {
    const auto days = retention.days.contains(camera) ? retention.days.at(camera) : before;
    try {
      if (days != before) {
        database.run("UPDATE cameras SET keep_days = ? WHERE name = ?",
                     {days ? Database::Value(*days) : nullptr, camera});
      }
    } catch (const Error&) {
      // A full disk must not keep a new limit from making room.
    }
    if (!days) continue;
    limits[camera] = std::chrono::system_clock::now() -
                     std::chrono::duration_cast<std::chrono::milliseconds>(Days(*days));
  }
  return limits;
}

}  // namespace pulvinar::watch
