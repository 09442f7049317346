#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace pulvinar {

/// A number with exactly `decimals` decimals, from 0 to 9, as printf's %.2f rounds it.
struct Fixed {
  double value;
  int decimals;
};

/// Like Fixed, without trailing zeros. It keeps one decimal, so that a reader always sees a float.
/// Negative zero, NaN and infinity are all written as 0.0.
struct Trimmed {
  double value;
  int decimals;
};

/// One value that is already JSON.
struct RawJson {
  std::string_view text;
};

/// Appends one JSON value to a string, piece by piece, and places the commas. Numbers and plain
/// ASCII strings allocate nothing. The caller must balance each begin with an end.
///
///     JsonWriter json(text);
///     json.begin_object().member("id", 7).member("x", Fixed{x, 2}).end_object();
///
/// A double or a Fixed that is not finite is null. A byte that is not UTF-8 becomes U+FFFD.
class JsonWriter {
 public:
  enum class Style {
    compact,   ///< No white space, and UTF-8.
    indented,  ///< Two spaces a level, and ASCII.
  };

  explicit JsonWriter(std::string& text, Style style = Style::compact)
      : text_(text), indented_(style == Style::indented) {}

  JsonWriter& begin_object() { return open('{'); }
  JsonWriter& end_object() { return close('}'); }
  JsonWriter& begin_array() { return open('['); }
  JsonWriter& end_array() { return close(']'); }
  JsonWriter& key(std::string_view name);

  JsonWriter& value(std::nullptr_t) { return value(RawJson{"null"}); }
  JsonWriter& value(double number);
  JsonWriter& value(Fixed number);
  JsonWriter& value(Trimmed number);
  JsonWriter& value(std::string_view string);
  JsonWriter& value(RawJson json);

  template <std::integral T>
  JsonWriter& value(T number) {
    if constexpr (std::same_as<T, bool>) {
      return value(RawJson{number ? "true" : "false"});
    } else if constexpr (std::signed_integral<T>) {
      return integer(std::int64_t{number});
    } else {
      return integer(std::uint64_t{number});
    }
  }

  template <class T>
  JsonWriter& value(const std::optional<T>& optional) {
    return optional ? value(*optional) : value(nullptr);
  }

  /// A container of values, as an array.
  template <class Items>
  requires(!std::convertible_to<Items, std::string_view> &&
           requires(Items all) { all.begin(); }) JsonWriter& value(const Items& items) {
    begin_array();
    for (const auto& item : items) value(item);
    return end_array();
  }

  template <class T>
  JsonWriter& member(std::string_view name, const T& content) {
    return key(name).value(content);
  }

  /// The member is null unless `present`.
  template <class T>
  JsonWriter& member_or_null(std::string_view name, bool present, const T& content) {
    return present ? member(name, content) : member(name, nullptr);
  }

  /// An array with an object for each of `items`. `write_members(item)` fills it.
  template <class Items, class WriteMembers>
  JsonWriter& objects(const Items& items, const WriteMembers& write_members) {
    begin_array();
    for (const auto& item : items) {
      begin_object();
      write_members(item);
      end_object();
    }
    return end_array();
  }

 private:
  JsonWriter& open(char bracket);
  JsonWriter& close(char bracket);
  JsonWriter& integer(std::int64_t number);
  JsonWriter& integer(std::uint64_t number);
  void separate();
  void break_line();

  std::string& text_;
  bool indented_;
  std::size_t depth_ = 0;
  bool is_empty_ = true;  ///< Whether the innermost object or array has no item yet.
  bool after_key_ = false;
};

}  // namespace pulvinar
