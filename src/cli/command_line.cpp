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

namespace pulvinar::cli {
namespace {

std::string dashed(std::string_view name) {
  return fmt::format("--{}", name);
}

/// Splits a command line into flags and operands. It does not parse their values.
class Tokenizer {
 public:
  Tokenizer(const Command& command, std::span<const std::string> words) : command_(command) {
    app_.set_help_flag();
    app_.allow_extras();
    for (const Parameter& flag : command.all_parameters()) add(flag);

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
  [[nodiscard]] const std::vector<std::string>& values(std::string_view name, bool once) const {
    const std::string flag = dashed(name);
    const std::vector<std::string>& given = app_.get_option(flag)->results();
    for (const std::string& value : given) {
      if (value.starts_with("--")) refuse_missing_value(flag);
    }
    if (once && given.size() > 1) throw UsageError(flag + " is given twice; give it once");
    return given;
  }

 private:
  void add(const Parameter& flag) {
    const std::string names =
        flag.letter == 0 ? dashed(flag.name) : fmt::format("-{},--{}", flag.letter, flag.name);
    CLI::Option* option = flag.takes_value() ? app_.add_option(names) : app_.add_flag(names);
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
    for (const Parameter& known : command_.all_parameters()) names.push_back(known.name);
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

ParameterText read_flags(const Tokenizer& tokens, std::span<const Parameter> flags) {
  ParameterText given;
  for (const Parameter& flag : flags) {
    const std::vector<std::string>& values = tokens.values(flag.name, /*once=*/flag.takes_value());
    if (values.empty()) continue;
    if (flag.takes_value()) {
      given.emplace(flag.name, values.back());
    } else if (naming_errors(dashed(flag.name), [&] { return parse_flag(values.back()); })) {
      given.emplace(flag.name, "true");
    }
  }
  return given;
}

/// A later value wins, except where that would silently lose an output, stages or shapes.
void read_option(const Tokenizer& tokens, const options::Option& option, Arguments& arguments) {
  const bool once = option.kind == Parameter::Kind::output ||
                    option.kind == Parameter::Kind::stages ||
                    option.kind == Parameter::Kind::shapes;
  for (const std::string& value : tokens.values(option.name, once)) {
    naming_errors(dashed(option.name), [&] { option.set(arguments.settings, value); });
    arguments.options.push_back({&option, value});
  }
}

}  // namespace

Arguments parse_command_line(const Command& command, std::span<const std::string> words) {
  const Tokenizer tokens(command, words);
  const std::vector<Parameter> flags = concatenated(kCommonFlags, command.flags);
  const ParameterText given = read_flags(tokens, flags);
  if (given.contains("help")) return {.flags = {command.name, flags, {{"help", "true"}}}};

  Arguments arguments{.flags = {command.name, flags, given}};
  arguments.settings.product = command.product;
  if (arguments.has(kConfigFlag.name) && !command.reads_config_itself) {
    options::apply_config_file(arguments.flags.text(kConfigFlag.name), arguments.settings);
  }
  for (const options::Option* option : command.options) read_option(tokens, *option, arguments);
  if (!tokens.operands().empty()) {
    if (command.operands.empty()) {
      throw UsageError(
          fmt::format("{} takes only options; leave '{}' out", command.name, tokens.operands()[0]));
    }
    arguments.settings.inputs = tokens.operands();
  }
  options::check_consistency(arguments.settings);
  return arguments;
}

}  // namespace pulvinar::cli
