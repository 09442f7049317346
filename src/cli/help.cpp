#include "cli/help.h"

#include <fmt/core.h>

#include "cli/console.h"

namespace pulvinar::cli {
namespace {

constexpr std::size_t kHelpColumn = 26;
constexpr std::size_t kLongestPlainList = 8;

std::string help_entry(const Parameter& flag) {
  const std::string letter = flag.letter == 0 ? "" : fmt::format("-{},", flag.letter);
  const std::string help = flag.default_text.empty()
                               ? std::string(flag.help)
                               : fmt::format("{} [{}]", flag.help, flag.default_text);
  return labelled(fmt::format("  {:3} --{} {}", letter, flag.name, flag.placeholder), help,
                  kHelpColumn);
}

std::string help_entry(const Example& example) {
  return fmt::format("  # {}\n  {}\n", example.purpose, example.command_line);
}

}  // namespace

std::string general_help() {
  std::string text =
      "Pulvinar finds what draws the eye in video, on the CPU or on any number of GPUs.\n\n"
      "Usage: pulvinar COMMAND [OPTION...]\n"
      "       pulvinar --version\n\nCommands:\n";
  for (const Command& command : commands()) {
    text += labelled(fmt::format("  {}", command.name), command.summary, 12);
  }
  text += "\nExamples:\n";
  for (const Command& command : commands()) {
    if (!command.examples.empty()) text += help_entry(command.examples[0]);
  }
  return text +
         "\n'pulvinar COMMAND --help' has a command's options, and more examples.\n"
         "Exit status: 0 done, 1 failed, 2 wrong usage or config.\n";
}

std::string help_for(const Command& command) {
  std::string text =
      fmt::format("{}.\n\nUsage: pulvinar {}{}{} [OPTION...]\n", command.summary, command.name,
                  command.operands.empty() ? "" : " ", command.operands);
  const bool grouped = command.options.size() > kLongestPlainList;
  std::string_view group;
  std::string ungrouped;
  for (const options::Option* option : command.options) {
    if (grouped && option->group != group) text += fmt::format("\n{}:\n", option->group);
    group = option->group;
    (grouped ? text : ungrouped) += help_entry(*option);
  }
  text += grouped ? "\nOther options:\n" : "\nOptions:\n";
  for (const Parameter& flag : command.flags) text += help_entry(flag);
  text += ungrouped;
  for (const Parameter& flag : kCommonFlags) text += help_entry(flag);
  if (!command.examples.empty()) text += "\nExamples:\n";
  for (const Example& example : command.examples) text += help_entry(example);
  return text;
}

}  // namespace pulvinar::cli
