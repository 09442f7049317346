#pragma once

#include <cstddef>
#include <string>
#include <string_view>

/// Results go to standard output; messages and progress go to standard error.
namespace pulvinar::cli {

/// From here on each message is one line of plain text without passwords, above the status line,
/// and a closed pipe or a file-size limit is a write error rather than a fatal signal.
void set_up_console();

/// Writes to standard output. Throws Error if that fails, unless the reader closed the pipe.
void print(std::string_view text);

/// Whether standard output is a pipe that nobody reads any more.
bool output_is_closed();

/// The columns that a status line may fill, or 0 if standard error cannot show one.
int status_width();

/// Replaces the line that stays below the messages. An empty one removes it. Thread safe.
void show_status(std::string line);

/// `label`, then `text` from `column` on, wrapped to fit 80 columns.
std::string labelled(std::string_view label, std::string_view text, std::size_t column);

}  // namespace pulvinar::cli
