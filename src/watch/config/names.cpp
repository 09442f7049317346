#include "watch/config/names.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/parse.h"
#include "media/locator.h"
#include "media/packet_file.h"
#include "stream/jobs/names.h"

namespace pulvinar::watch {

void check_camera_name(std::string_view name) {
  if (!name.empty() && name.size() <= kLongestName && printable(name) == name) return;
  refuse_value(name, fmt::format("a camera's name: 1 to {} bytes of text", kLongestName));
}

std::string path_part(std::string_view name) {
  const std::string part = stream::percent_encoded(name, R"(/\:*?"<>|)");
  // The last would be the store's database.
  const bool is_reserved =
      part.starts_with('.') || part.starts_with('-') || part.starts_with("events.db");
  return is_reserved ? stream::percent_encoded(part.substr(0, 1), ".-e") + part.substr(1) : part;
}

std::string parse_record_pattern(std::string_view pattern) {
  if (media::locate_output(pattern).kind == media::LocatorKind::url) {
    throw UsageError("it takes files; to send the video to an address, use 'output'");
  }
  const auto name_at = [&](int second) {
    return file_name(pattern, "camera", 0, UtcClock::time_point(std::chrono::seconds(second)));
  };
  if (name_at(0) == name_at(1)) {
    throw UsageError(
        "each file needs its own name; put {utc} in it, as in 'footage/{name}/{utc}.mp4'");
  }
  media::check_packet_file_name(name_at(0));
  return std::string(pattern);
}

std::filesystem::path file_name(std::string_view pattern, std::string_view camera, int stream,
                                UtcClock::time_point time) {
  using Field = stream::TemplateField;
  std::string utc = utc_text(time);
  std::ranges::replace(utc, ':', '-');
  return stream::fill_template(
      pattern,
      std::array{Field{"{name}", path_part(camera)}, Field{"{stream}", std::to_string(stream)},
                 Field{"{date}", utc.substr(0, utc.find('T'))}, Field{"{utc}", utc}});
}

bool is_pipe(const std::string& name) {
  std::error_code missing;
  return name == "-" || std::filesystem::is_fifo(name, missing);
}

std::filesystem::path store_file_name(std::string_view camera, UtcClock::time_point time,
                                      std::string_view ending) {
  return file_name("{name}/{date}/{utc}", camera, 0, time).concat(ending);
}

std::filesystem::path folder_of(std::string_view pattern) {
  constexpr auto kYears = std::chrono::hours(24 * 365 * 50);
  const std::filesystem::path one = file_name(pattern, "a", 0, {}).parent_path();
  const std::filesystem::path other = file_name(pattern, "b", 1, UtcClock::time_point(kYears));
  std::filesystem::path folder;
  const auto end = std::mismatch(one.begin(), one.end(), other.begin(), other.end()).first;
  std::for_each(one.begin(), end, [&](const auto& part) { folder /= part; });
  return folder.empty() ? "." : folder;
}

}  // namespace pulvinar::watch
