#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <initializer_list>
#include <memory>
#include <string>
#include <variant>

struct sqlite3;
struct sqlite3_stmt;

namespace pulvinar::watch {

/// One connection to an SQLite file. Values are bound, and never part of the SQL. One thread at a
/// time may use it. Each method throws Error, which names the file.
class Database {
 public:
  using Value = std::variant<std::nullptr_t, std::int64_t, double, std::string>;

  class Row {
   public:
    explicit Row(sqlite3_stmt* statement) : statement_(statement) {}

    [[nodiscard]] bool is_null(int column) const;
    [[nodiscard]] std::int64_t integer(int column) const;
    [[nodiscard]] double number(int column) const;
    [[nodiscard]] std::string text(int column) const;  ///< Empty for null.

   private:
    sqlite3_stmt* statement_;
  };

  struct Format {
    int version;
    const char* settings;  ///< Run at each opening.
    const char* schema;    ///< Run on a new file.
  };

  enum class Access { read, write };

  /// To write, it makes the file if there is none. It refuses one of a later format.
  Database(const std::filesystem::path& path, const Format& format, Access access = Access::write);

  /// One statement, with a ? for each of `values`.
  void run(const char* sql, std::initializer_list<Value> values = {},
           const std::function<void(const Row&)>& on_row = {});

  /// The first column of the last row; 0 for none, or for null.
  std::int64_t integer(const char* sql, std::initializer_list<Value> values = {});

 private:
  void check(int status) const;

  std::string name_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
};

/// Null for empty text.
inline Database::Value text_or_null(const std::string& text) {
  return text.empty() ? Database::Value() : text;
}

}  // namespace pulvinar::watch
