#pragma once

#include <array>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "options/option.h"

namespace pulvinar::stream {
struct OperatorKind;
}

namespace pulvinar::cli {

enum class ExitStatus { done = 0, failed = 1, wrong_usage = 2 };

/// Every command has these.
inline constexpr std::array kCommonFlags{
    Parameter::flag("quiet", "Print only warnings and errors, and no progress").with_letter('q'),
    Parameter::flag("verbose", "Print details as well").with_letter('v'),
    Parameter::flag("help", "Show this help").with_letter('h')};

inline constexpr auto kJsonFlag = Parameter::flag("json", "Report on standard output, as JSON");

/// With this among a command's flags, the file is read into its settings.
inline constexpr auto kConfigFlag =
    Parameter::text("config", "FILE.toml", "", "The same options from a file; flags win");

/// The -o of a command that does not take the option of that name.
constexpr Parameter output_flag(std::string_view help) {
  return Parameter::output("output", "FILE", help).with_letter('o');
}

std::vector<Parameter> concatenated(std::span<const Parameter> first,
                                    const std::vector<Parameter>& second);

struct Arguments {
  options::Settings settings{};                ///< The operands are its `inputs`.
  ParameterValues flags;                       ///< Of Command::flags and kCommonFlags.
  std::vector<options::Assignment> options{};  ///< Those of the command line.

  [[nodiscard]] bool has(std::string_view flag) const { return flags.is_given(flag); }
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
  std::vector<Parameter> flags{};  ///< Those that are not stored in Settings.
  std::vector<Example> examples{};

  options::Product product = options::Product::view;  ///< It decides a config file's keys.
  bool reads_config_itself = false;

  /// An Error that it throws is reported in one line, and sets the exit status.
  std::function<ExitStatus(const Arguments&)> run{};

  /// `options` and then `flags`; and the same followed by kCommonFlags.
  [[nodiscard]] std::vector<Parameter> own_parameters() const;
  [[nodiscard]] std::vector<Parameter> all_parameters() const;
};

/// To add a command, define it, declare it here, and list it in commands.cpp.
std::span<const Command> commands();

Command run_command();
Command watch_command();
Command crops_command();
Command reframe_command();
Command encode_command();
Command eval_command();
Command train_command();
Command classify_command();
Command learn_command();
Command flow_command();
Command stage_command(const stream::OperatorKind& kind);
Command features_command();
Command register_command();
Command stitch_command();
Command stereo_command();
Command chirplet_command();
Command devices_command();
Command bench_command();

}  // namespace pulvinar::cli
