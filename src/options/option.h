#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "options/settings.h"

namespace pulvinar::options {

/// How a front end that has types should offer an option. Each kind can also be given as text.
enum class Kind {
  flag,
  integer,
  number,
  choice,
  list,    ///< Words with commas between them.
  stages,  ///< Text, which a config file may also give as a list, a stage an item.
  output,  ///< A place that is written to.
  text,
};

struct Range {
  double least = 0;
  double most = 0;
};

/// What an option accepts, and the member of Settings that it stands for.
struct Value {
  Kind kind = Kind::text;
  std::string placeholder;  ///< As in "--size N|WxH|native"; empty for a flag.
  Range range{};            ///< Of an integer or a number.
  std::vector<std::string_view> choices{};

  /// Throws UsageError, with a message that does not name the option.
  std::function<void(Settings&, std::string_view)> set;

  /// Gives what `set` would take, or nothing if the option has not been given.
  std::function<std::string(const Settings&)> get;
};

struct Option {
  std::string_view name;  ///< The flag without its dashes, and the key in a config file.
  std::string_view group;
  Value value;
  std::string_view help;
  char letter = 0;  ///< Of its short flag, if it has one.
};

/// Every option of a run, group by group.
std::span<const Option> table();

/// Those of the command that makes `product`, group by group. For a view, they are the table's.
std::vector<const Option*> options_for(Product product);

/// Null if the table has none.
const Option* find_option(std::string_view name);

/// The option's value when it is not given; empty if it then has none, or is a flag.
std::string default_value(const Option& option);

/// Throws UsageError if options that are each right contradict one another.
void check_consistency(const Settings& settings);

}  // namespace pulvinar::options
