#include <fmt/core.h>

#include <algorithm>

#include "cli/command.h"
#include "core/text.h"
#include "manual/escape.h"
#include "manual/pages.h"

namespace pulvinar::manual {
namespace {

constexpr std::string_view kBash = R"bash(_pulvinar() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} before=${{COMP_WORDS[COMP_CWORD-1]}} words= files=
  # --view=map comes as three words.
  [[ $before != = ]] || before=${{COMP_WORDS[COMP_CWORD-2]}}
  [[ $word != = ]] || word=
  case $COMP_CWORD:${{COMP_WORDS[1]}}:$before:$word in
{}  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
  [[ -n $files ]] || return 0
  compopt -o filenames 2>/dev/null
  mapfile -t -O "${{#COMPREPLY[@]}}" COMPREPLY < <(compgen -f -- "$word")
}}
complete -F _pulvinar pulvinar
)bash";

constexpr std::string_view kZsh = R"zsh(#compdef pulvinar
local -a subcommands=(
{})
if ((CURRENT == 2)); then
  _describe command subcommands
  return
fi
shift words
((CURRENT--))
case $words[1] in
{}esac
)zsh";

/// A menu has room for the first sentence or clause.
std::string_view brief(std::string_view help) {
  return help.substr(0, std::min(help.find(". "), help.find("; ")));
}

/// One word for bash, zsh and fish alike.
std::string shell_word(std::string_view text) {
  return '"' + escaped(text, "\"$\\") + '"';
}

bool takes_file(const Parameter& parameter) {
  return parameter.placeholder.find("FILE") != std::string_view::npos;
}

/// The declared words, or else the lower-case ones of a placeholder such as gaze|classic|FILE.
std::string offered_words(const Parameter& parameter) {
  std::vector<std::string> words;
  for (const std::string_view word :
       split(parameter.words.empty() ? parameter.placeholder : parameter.words, '|')) {
    if (word == lower_case(word)) words.emplace_back(word);
  }
  return joined(words, " ");
}

std::string bash_cases(const cli::Command& command) {
  std::string cases;
  std::vector<std::string> names;
  for (const Parameter& each : command.all_parameters()) {
    names.push_back(fmt::format("--{}", each.name));
    if (!each.takes_value()) continue;
    const std::string letter =
        each.letter == 0 ? "" : fmt::format(" | *:{}:-{}:*", command.name, each.letter);
    cases += fmt::format("    *:{}:--{}:*{}) words={} files={} ;;\n", command.name, each.name,
                         letter, shell_word(offered_words(each)), takes_file(each) ? "yes" : "");
  }
  cases +=
      fmt::format("    *:{}:*:-*) words={} ;;\n", command.name, shell_word(joined(names, " ")));
  if (!command.operands.empty()) cases += fmt::format("    *:{}:*) files=yes ;;\n", command.name);
  return cases;
}

std::string zsh_specification(const Parameter& each) {
  const bool valued = each.takes_value();
  std::string rest = fmt::format("[{}]", escaped(brief(each.help), "[]"));
  if (valued) {
    const std::string words = offered_words(each);
    const std::string files = takes_file(each) ? "_files" : " ";
    const std::string action =
        words.empty() ? files : fmt::format("{{compadd {}; {}}}", words, files);
    rest += fmt::format(":{}:{}", escaped(each.placeholder, ":"), action);
  }
  std::string line = shell_word(fmt::format("--{}{}{}", each.name, valued ? "=" : "", rest));
  if (each.letter != 0) line += ' ' + shell_word(fmt::format("-{}{}", each.letter, rest));
  return line;
}

}  // namespace

std::string bash_completion() {
  std::string names;
  std::string cases;
  for (const cli::Command& command : cli::commands()) {
    names.append(command.name) += ' ';
    cases += bash_cases(command);
  }
  return fmt::format(kBash,
                     fmt::format("    1:*) words=\"{}--help --version\" ;;\n{}", names, cases));
}

std::string zsh_completion() {
  std::string names;
  std::string cases;
  for (const cli::Command& command : cli::commands()) {
    names += fmt::format("  {}\n", shell_word(fmt::format("{}:{}", command.name, command.summary)));
    cases += fmt::format("  {})\n    _arguments -S", command.name);
    for (const Parameter& each : command.all_parameters())
      cases += " \\\n      " + zsh_specification(each);
    cases += command.operands.empty() ? " ;;\n" : " \\\n      '*:file:_files' ;;\n";
  }
  return fmt::format(kZsh, names, cases);
}

std::string fish_completion() {
  std::string text = "complete -c pulvinar -n __fish_use_subcommand -l version -l help\n";
  for (const cli::Command& command : cli::commands()) {
    text += fmt::format("complete -c pulvinar -n __fish_use_subcommand -f -a {} -d {}\n",
                        command.name, shell_word(command.summary));
    for (const Parameter& each : command.all_parameters()) {
      text += fmt::format("complete -c pulvinar -n '__fish_seen_subcommand_from {}' -l {}",
                          command.name, each.name);
      if (each.letter != 0) text += fmt::format(" -s {}", each.letter);
      if (each.takes_value()) text += takes_file(each) ? " -r" : " -x";
      if (!offered_words(each).empty()) text += " -a " + shell_word(offered_words(each));
      text += fmt::format(" -d {}\n", shell_word(brief(each.help)));
    }
  }
  return text;
}

}  // namespace pulvinar::manual
