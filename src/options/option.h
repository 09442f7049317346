#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/parameter.h"
#include "options/settings.h"

namespace pulvinar::options {

/// A parameter of a run, bound to its member of Settings. Its default is that of the member.
struct Option : Parameter {
  std::string_view group;

  /// Throws UsageError, with a message that does not name the option.
  std::function<void(Settings&, std::string_view)> set;

  /// Gives what `set` would take, or nothing if the option has not been given.
  std::function<std::string(const Settings&)> get;
};

/// A value for an option, as the user wrote it.
struct Assignment {
  const Option* option;
  std::string value;

  friend bool operator==(const Assignment&, const Assignment&) = default;
};

/// Every option of a run, group by group.
std::span<const Option> table();

/// Those of the command that makes `product`, group by group. For a view, they are the table's.
std::vector<const Option*> options_for(Product product);

/// Null if the table has none.
const Option* find_option(std::string_view name);

/// Throws UsageError if options that are each valid contradict one another.
void check_consistency(const Settings& settings);

/// The part of that which can change between frames: what the novelty model cannot show.
void check_novelty(const Settings& settings);

}  // namespace pulvinar::options
