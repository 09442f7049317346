#include <fmt/core.h>

#include "cli/command.h"
#include "core/version.h"
#include "manual/escape.h"
#include "manual/pages.h"

namespace pulvinar::manual {
namespace {

constexpr std::string_view kOpening = R"(.nh
.ad l
.SH NAME
pulvinar \- find what draws the eye in video
.SH SYNOPSIS
.B pulvinar
.IR COMMAND " [" OPERAND ...]
.RI [ OPTION ...]
.br
.B pulvinar \-\-version
.SH DESCRIPTION
Pulvinar turns files and live cameras into saliency video, metadata and maps, on the CPU or on any
number of NVIDIA GPUs.
Results go to standard output, and messages to standard error.
An output file appears under its name whole, or not at all.
)";

constexpr std::string_view kClosing = R"(.SH EXIT STATUS
.TP
0
Done. For a live input, that includes being stopped.
.TP
1
An input or an output failed, or a file was interrupted.
.TP
2
Wrong usage or config.
.SH SEE ALSO
.BR ffmpeg (1).
The whole manual, and examples of config files, are installed in
.IR share/doc/pulvinar .
)";

/// Escapes text for roff: no line starts a request, and dashes and quotes stay ASCII.
std::string roff_text(std::string_view text) {
  std::string roff = text.starts_with('.') ? "\\&" : "";
  for (const char letter : text) {
    roff += letter == '\\' ? "\\e" : letter == '\'' ? "\\(aq" : escaped({&letter, 1}, "-");
  }
  return roff;
}

std::string entries(std::span<const Parameter> parameters) {
  std::string roff;
  for (const Parameter& each : parameters) {
    roff += ".TP\n";
    if (each.letter != 0) roff += fmt::format(R"(\fB\-{}\fR, )", each.letter);
    roff += fmt::format(R"(\fB\-\-{}\fR)", roff_text(each.name));
    if (each.takes_value()) roff += fmt::format(R"( \fI{}\fR)", roff_text(each.placeholder));
    roff += fmt::format("\n{}.\n", roff_text(each.help));
    if (!each.default_text.empty())
      roff += fmt::format("The default is {}.\n", roff_text(each.default_text));
  }
  return roff;
}

}  // namespace

std::string man_page() {
  std::string roff =
      fmt::format(".TH PULVINAR 1 \"\" \"pulvinar {}\" \"User Commands\"\n{}", version(), kOpening);
  roff += ".SH OPTIONS OF EVERY COMMAND\n" + entries(cli::kCommonFlags) + ".SH COMMANDS\n";
  for (const cli::Command& command : cli::commands()) {
    roff += fmt::format(".SS \"pulvinar {}{}{}\"\n{}.\n", command.name,
                        command.operands.empty() ? "" : " ", roff_text(command.operands),
                        roff_text(command.summary));
    roff += entries(command.own_parameters());
  }
  roff += ".SH EXAMPLES\n";
  for (const cli::Command& command : cli::commands()) {
    for (const cli::Example& example : command.examples) {
      roff += fmt::format(".TP\n{}:\n\\fB{}\\fR\n", roff_text(example.purpose),
                          roff_text(example.command_line));
    }
  }
  return roff.append(kClosing);
}

}  // namespace pulvinar::manual
