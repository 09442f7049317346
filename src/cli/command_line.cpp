#include "cli/command_line.h"

#include <fmt/core.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <filesystem>

#include "core/error.h"
#include "options/config_file.h"
#include "options/suggestion.h"
#include "options/values.h"

namespace pulvinar::cli {
namespace {

std::vector<Flag> own_flags(const Command& command) {
  std::vector<Flag> flags = command.flags;
  flags.insert(flags.end(), common_flags().begin(), common_flags().end());
  return flags;
}

std::vector<Flag> all_flags(const Command& command) {
  std::vector<Flag> flags = own_flags(command);
  for (const options::Option* option : command.options) {
    flags.push_back({option->name, option->value.placeholder, option->help, option->letter});
  }
  return flags;
}

/// Splits words into flags and operands. It knows nothing of what values mean.
class Words {
 public:
  Words(const Command& command, std::span<const std::string> words) : command_(command) {
    app_.set_help_flag();
    app_.allow_extras();
    for (const Flag& flag : all_flags(command)) add(flag);

    const auto mark = std::ranges::find(words, "--");
    for (const std::string& word : std::span(words.begin(), mark)) {
      // It would be read as letters: -output as -o utput.
      if (word.starts_with('-') && app_.get_option_no_throw('-' + word) != nullptr) {
        refuse_unknown(word);
      }
    }
    try {
      app_.parse(std::vector<std::string>(std::make_reverse_iterator(mark), words.rend()));
    } catch (const CLI::ArgumentMismatch&) {
      refuse_missing_value(*std::prev(mark));  // Only the last word can lack one.
    } catch (const CLI::ParseError& error) {
      throw UsageError(fmt::format("{}; see 'pulvinar {} --help'", error.what(), command.name));
    }
    operands_ = app_.remaining();
    for (const std::string& word : operands_) {
      if (word.starts_with('-') && word != "-") refuse_unknown(word);
    }
    if (mark != words.end()) operands_.insert(operands_.end(), std::next(mark), words.end());
  }

  [[nodiscard]] const std::vector<std::string>& operands() const { return operands_; }

  /// One for each time that the flag was given.
  [[nodiscard]] const std::vector<std::string>& values(std::string_view name) const {
    const std::string flag = fmt::format("--{}", name);
    const std::vector<std::string>& given = app_.get_option(flag)->results();
    for (const std::string& value : given) {
      if (value.starts_with("--")) refuse_missing_value(flag);
    }
    return given;
  }

 private:
  void add(const Flag& flag) {
    const std::string names = flag.letter == 0 ? fmt::format("--{}", flag.name)
                                               : fmt::format("-{},--{}", flag.letter, flag.name);
    CLI::Option* option = flag.placeholder.empty() ? app_.add_flag(names) : app_.add_option(names);
    option->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  }

  [[noreturn]] void refuse_missing_value(std::string_view flag) const {
    throw UsageError(
        fmt::format("{} needs a value after it; see 'pulvinar {} --help'", flag, command_.name));
  }

  [[noreturn]] void refuse_unknown(const std::string& word) const {
    std::error_code ignored;
    if (std::filesystem::exists(word, ignored)) {
      throw UsageError(fmt::format("{0} reads as an option; write ./{0} for the file", word));
    }
    const std::string flag = word.substr(0, word.find('='));
    std::vector<std::string_view> names;
    for (const Flag& known : all_flags(command_)) names.push_back(known.name);
    const std::string bare = flag.substr(std::min(flag.find_first_not_of('-'), flag.size()));
    if (const auto meant = options::nearest(bare, names)) {
      throw UsageError(fmt::format("unknown option {}; did you mean --{}?", flag, *meant));
    }
    throw UsageError(
        fmt::format("unknown option {}; see 'pulvinar {} --help'", flag, command_.name));
  }

  const Command& command_;
  CLI::App app_;
  std::vector<std::string> operands_;
};

/// A later value wins, except where that would silently lose an output, stages or a config file.
void check_given_once(std::string_view name, const std::vector<std::string>& values) {
  if (values.size() > 1) throw UsageError(fmt::format("--{} is given twice; give it once", name));
}

template <class Action>
void naming_flag(std::string_view name, Action action) {
  try {
    action();
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("--{}: {}", name, error.what()));
  }
}

void read_own_flags(const Command& command, const Words& words, Arguments& arguments) {
  for (const Flag& flag : own_flags(command)) {
    const std::vector<std::string>& values = words.values(flag.name);
    if (values.empty()) continue;
    if (!flag.placeholder.empty()) check_given_once(flag.name, values);
    naming_flag(flag.name, [&] {
      if (!flag.placeholder.empty() || options::parse_flag(values.back())) {
        arguments.flags.emplace(flag.name, values.back());
      }
    });
  }
}

void read_options(const Command& command, const Words& words, options::Settings& settings) {
  for (const options::Option* option : command.options) {
    const std::vector<std::string>& values = words.values(option->name);
    const options::Kind kind = option->value.kind;
    if (kind == options::Kind::output || kind == options::Kind::stages)
      check_given_once(option->name, values);
    for (const std::string& value : values) {
      naming_flag(option->name, [&] { option->value.set(settings, value); });
    }
  }
}

}  // namespace

Arguments parse_command_line(const Command& command, std::span<const std::string> words) {
  const Words split(command, words);
  Arguments arguments;
  arguments.settings.product = command.product;
  read_own_flags(command, split, arguments);
  if (arguments.has("help")) return arguments;

  if (arguments.has(kConfigFlag.name)) {
    options::apply_config_file(arguments.flags.find(kConfigFlag.name)->second, arguments.settings);
  }
  read_options(command, split, arguments.settings);
  if (!split.operands().empty()) {
    if (command.operands.empty()) {
      throw UsageError(
          fmt::format("{} takes only options; leave '{}' out", command.name, split.operands()[0]));
    }
    arguments.settings.inputs = split.operands();
  }
  options::check_consistency(arguments.settings);
  return arguments;
}

}  // namespace pulvinar::cli
