#include "watch/storage/database.h"

#include <fmt/core.h>
#include <sqlite3.h>

#include "core/error.h"

namespace pulvinar::watch {
namespace {

int bind_value(sqlite3_stmt* statement, int index, const Database::Value& value) {
  if (const auto* integer = std::get_if<std::int64_t>(&value)) {
    return sqlite3_bind_int64(statement, index, *integer);
  }
  if (const auto* number = std::get_if<double>(&value)) {
    return sqlite3_bind_double(statement, index, *number);
  }
  const auto* text = std::get_if<std::string>(&value);
  if (text == nullptr) return sqlite3_bind_null(statement, index);
  return sqlite3_bind_text(statement, index, text->data(), static_cast<int>(text->size()), nullptr);
}

}  // namespace

bool Database::Row::is_null(int column) const {
  return sqlite3_column_type(statement_, column) == SQLITE_NULL;
}

std::int64_t Database::Row::integer(int column) const {
  return sqlite3_column_int64(statement_, column);
}

double Database::Row::number(int column) const {
  return sqlite3_column_double(statement_, column);
}

std::string Database::Row::text(int column) const {
  const unsigned char* text = sqlite3_column_text(statement_, column);
  return text == nullptr ? "" : reinterpret_cast<const char*>(text);
}

Database::Database(const std::filesystem::path& path, const Format& format, Access access)
    : name_(path), connection_(nullptr, sqlite3_close) {
  constexpr int kBusyMs = 5000;
  const int flags =
      access == Access::read ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE;
  sqlite3* opened = nullptr;
  // A relative name that starts with "file:" would be read as a URI.
  const int status = sqlite3_open_v2(absolute(path).c_str(), &opened, flags, nullptr);
  connection_.reset(opened);
  check(status);
  sqlite3_busy_timeout(opened, kBusyMs);
  const auto run_all = [&](const std::string& sql) {
    check(sqlite3_exec(opened, sql.c_str(), nullptr, nullptr, nullptr));
  };
  if (access == Access::write) run_all(format.settings);
  const std::int64_t version = integer("PRAGMA user_version");
  if (version > format.version) {
    throw Error(fmt::format("{} is of format {}, and this build reads up to {}; upgrade Pulvinar",
                            name_, version, format.version));
  }
  if (version == 0 && access == Access::write) {
    run_all(
        fmt::format("BEGIN; {} PRAGMA user_version = {}; COMMIT", format.schema, format.version));
  }
}

void Database::run(const char* sql, std::initializer_list<Value> values,
                   const std::function<void(const Row&)>& on_row) {
  sqlite3_stmt* prepared = nullptr;
  check(sqlite3_prepare_v2(connection_.get(), sql, -1, &prepared, nullptr));
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement(prepared, sqlite3_finalize);
  for (int index = 0; const Value& value : values) check(bind_value(prepared, ++index, value));
  int status = sqlite3_step(prepared);
  for (; status == SQLITE_ROW; status = sqlite3_step(prepared)) {
    if (on_row) on_row(Row(prepared));
  }
  check(status);
}

std::int64_t Database::integer(const char* sql, std::initializer_list<Value> values) {
  std::int64_t result = 0;
  run(sql, values, [&](const Row& row) { result = row.integer(0); });
  return result;
}

void Database::check(int status) const {
  if (status == SQLITE_OK || status == SQLITE_DONE) return;
  throw Error(fmt::format("cannot use {}: {}", name_, sqlite3_errmsg(connection_.get())));
}

}  // namespace pulvinar::watch
