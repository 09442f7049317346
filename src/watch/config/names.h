#pragma once

#include <chrono>
#include <filesystem>
#include <string>
#include <string_view>

// The names of cameras, and of the files that are made of them.
namespace pulvinar::watch {

using UtcClock = std::chrono::system_clock;

/// Encoded for a path, such a name still leaves room for a time in a file's name.
inline constexpr std::size_t kLongestName = 64;

/// Throws UsageError unless it is one line of text of that many bytes at most.
void check_camera_name(std::string_view name);

/// One part of a path, which leads nowhere else and hides nothing. Different names give different
/// parts.
std::string path_part(std::string_view name);

/// Throws UsageError unless it holds {utc}, and names a container that can be recorded to.
std::string parse_record_pattern(std::string_view pattern);

/// Fills {name}, {stream}, {date} and {utc}. The time has no colons, which shared disks refuse.
std::filesystem::path file_name(std::string_view pattern, std::string_view camera, int stream,
                                UtcClock::time_point time);

/// Whether it is "-" or a FIFO.
bool is_pipe(const std::string& name);

/// Of a snapshot or a clip, below the store.
std::filesystem::path store_file_name(std::string_view camera, UtcClock::time_point time,
                                      std::string_view ending);

/// The folder that holds all that `pattern` can name.
std::filesystem::path folder_of(std::string_view pattern);

}  // namespace pulvinar::watch
