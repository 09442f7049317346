#pragma once

#include <functional>
#include <initializer_list>
#include <map>
#include <span>
#include <string>
#include <string_view>

namespace pulvinar::models {

/// A choice that a recogniser or an operator leaves to the user. Its name is a flag of its command.
struct Parameter {
  std::string_view name;
  std::string_view placeholder;  ///< Empty for a switch.
  std::string_view fallback;     ///< Its value unless it is given.
  std::string_view help;
};

/// Values by name, as the user wrote them. A switch is "true" when it is on.
using Given = std::map<std::string, std::string, std::less<>>;

/// A value for each of some parameters. A getter throws UsageError, which names the flag.
struct Choices {
  Given values;

  [[nodiscard]] const std::string& text(std::string_view name) const;
  [[nodiscard]] bool is_on(std::string_view name) const;
  [[nodiscard]] int integer(std::string_view name, int least, int most) const;
  [[nodiscard]] double number(std::string_view name, double least, double most) const;

  /// The value's place among `words`.
  [[nodiscard]] std::size_t one_of(std::string_view name,
                                   std::initializer_list<std::string_view> words) const;
};

/// The fallbacks, but for those that are `given`. Throws UsageError for a name that `owner` lacks.
Choices choices_for(std::string_view owner, std::span<const Parameter> parameters,
                    const Given& given = {});

}  // namespace pulvinar::models
