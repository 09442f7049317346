#include "cli/console.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <utility>

#include "core/atomic_file.h"
#include "core/log.h"
#include "core/redact.h"
#include "core/text.h"

namespace pulvinar::cli {
namespace {

constexpr std::string_view kClearLine = "\r\x1b[K";
constexpr std::size_t kPageWidth = 80;

struct Screen {
  std::mutex mutex;
  std::string status;
};

Screen& screen() {
  static Screen instance;
  return instance;
}

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing changes it.
  return value == nullptr ? "" : value;
}

bool is_capable_terminal() {
  return isatty(STDERR_FILENO) != 0 && environment("TERM") != "dumb";
}

std::string_view prefix(log::Level level) {
  static const bool colour = is_capable_terminal() && environment("NO_COLOR").empty();
  if (level == log::Level::error) return colour ? "\x1b[1;31merror:\x1b[0m " : "error: ";
  if (level == log::Level::warning) return colour ? "\x1b[1;33mwarning:\x1b[0m " : "warning: ";
  return "";
}

void write_error_stream(std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stderr);
}

void show_message(log::Level level, std::string_view message) {
  const std::scoped_lock lock(screen().mutex);
  const std::string& status = screen().status;
  write_error_stream(fmt::format("{}{}{}\n{}", status.empty() ? "" : kClearLine, prefix(level),
                                 printable(redact(message)), status));
}

/// Otherwise the first file to be opened would become a standard stream, and receive our messages.
void open_missing_standard_streams() {
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(descriptor, F_GETFD) < 0) open("/dev/null", O_RDONLY);
  }
}

}  // namespace

void set_up_console() {
  open_missing_standard_streams();
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  log::set_level(log::Level::info);
  log::set_handler(show_message);
}

void print(std::string_view text) {
  const bool written =
      std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0;
  if (!written && errno != EPIPE) throw_write_error("standard output", errno);
}

bool output_is_closed() {
  pollfd output{STDOUT_FILENO, 0, 0};
  return poll(&output, 1, 0) > 0 && (output.revents & POLLERR) != 0;
}

int status_width() {
  if (!is_capable_terminal()) return 0;
  winsize window{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
  // The last column would wrap the line on some terminals, and Ctrl-C echoes two characters.
  return std::max(1, (window.ws_col > 0 ? window.ws_col : static_cast<int>(kPageWidth)) - 3);
}

void show_status(std::string line) {
  const std::scoped_lock lock(screen().mutex);
  if (line == screen().status) return;
  write_error_stream(fmt::format("\r{}\x1b[K", line));
  screen().status = std::move(line);
}

std::string labelled(std::string_view label, std::string_view text, std::size_t column) {
  std::string lines;
  std::string line(label.substr(0, label.find_last_not_of(' ') + 1));
  if (line.size() + 2 > column) lines = std::exchange(line, "") + '\n';
  while (!text.empty()) {
    const std::string_view word = text.substr(0, text.find(' '));
    text.remove_prefix(std::min(word.size() + 1, text.size()));
    if (line.size() > column && line.size() + 1 + word.size() > kPageWidth) {
      lines += std::exchange(line, "") + '\n';
    }
    line.resize(std::max(line.size() + 1, column), ' ');
    line += word;
  }
  return lines + line + '\n';
}

}  // namespace pulvinar::cli
