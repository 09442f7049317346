#pragma once

#include <fmt/core.h>

#include <functional>
#include <string_view>
#include <utility>

/// Messages for the user. They go to standard error, and may be written from any thread.
namespace pulvinar::log {

enum class Level { debug, info, warning, error };

using Handler = std::function<void(Level, std::string_view)>;

/// Messages below `level` are dropped. The default is `warning`.
void set_level(Level level);
bool enabled(Level level);

/// Sends messages to `handler`, one at a time. An empty handler restores standard error.
void set_handler(Handler handler);

void write(Level level, std::string_view message);

template <class... Args>
void debug(fmt::format_string<Args...> format, Args&&... args) {
  if (enabled(Level::debug)) write(Level::debug, fmt::format(format, std::forward<Args>(args)...));
}

template <class... Args>
void info(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::info, fmt::format(format, std::forward<Args>(args)...));
}

template <class... Args>
void warning(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::warning, fmt::format(format, std::forward<Args>(args)...));
}

template <class... Args>
void error(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::error, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace pulvinar::log
