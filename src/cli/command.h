#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "options/option.h"

namespace pulvinar::cli {

enum class ExitStatus { done = 0, failed = 1, wrong_usage = 2 };

/// A flag that belongs to a command, rather than to the table of options.
struct Flag {
  std::string_view name;
  std::string_view placeholder;  ///< Empty if it takes no value.
  std::string_view help;
  char letter = 0;
};

inline constexpr Flag kJsonFlag{"json", "", "Report on standard output, as JSON"};

/// With this among a command's flags, the file is read into its settings.
inline constexpr Flag kConfigFlag{"config", "FILE.toml", "The same options from a file; flags win"};

struct Arguments {
  options::Settings settings;                             ///< The operands are its `inputs`.
  std::map<std::string, std::string, std::less<>> flags;  ///< Those of the command that were given.

  [[nodiscard]] bool has(std::string_view flag) const { return flags.contains(flag); }
};

struct Example {
  std::string_view purpose;
  std::string_view command_line;
};

struct Command {
  std::string_view name;
  std::string_view summary;
  std::string_view operands{};  ///< As in "FIRST SECOND". If empty, none are accepted.
  std::vector<const options::Option*> options{};
  std::vector<Flag> flags{};  ///< Every command also has `common_flags()`.
  std::vector<Example> examples{};

  options::Product product = options::Product::view;  ///< It decides a config file's keys.

  /// An Error that it throws is reported in one line, and sets the exit status.
  std::function<ExitStatus(const Arguments&)> run{};
};

/// --help, --quiet and --verbose.
std::span<const Flag> common_flags();

/// To add a command, write its file, declare it here, and list it in commands.cpp.
std::span<const Command> commands();

Command run_command();
Command reframe_command();
Command encode_command();
Command eval_command();
Command train_command();
Command classify_command();
Command learn_command();
Command flow_command();
Command stage_command(const operators::StageKind& kind);
Command features_command();
Command register_command();
Command stitch_command();
Command stereo_command();
Command chirplet_command();
Command devices_command();
Command bench_command();

}  // namespace pulvinar::cli
