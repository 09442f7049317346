#include "media/locator.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <map>
#include <optional>
#include <system_error>

#include "core/redact.h"
#include "media/text.h"

namespace pulvinar::media {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kImageExtensions =
    "png jpg jpeg bmp tif tiff webp pgm ppm pbm pnm pam tga jp2 jxl avif exr dpx qoi";
constexpr std::string_view kVideoExtensions =
    "mp4 m4v mov qt mkv webm avi ts m2ts mts m2t mpg mpeg m2v vob wmv asf flv f4v 3gp 3g2 ogv mxf "
    "dv gif apng y4m ivf nut h264 264 h265 265 hevc obu mjpeg mjpg rm rmvb";

/// A file name with one %d or %0Nd in it. %% stands for a percent sign.
struct Pattern {
  fs::path folder;
  std::string prefix;
  int digits = 0;
  std::string suffix;

  [[nodiscard]] std::string name(long number) const {
    return fmt::format("{}{:0{}}{}", prefix, number, std::max(digits, 1), suffix);
  }
};

std::optional<Pattern> parse_pattern(const fs::path& path) {
  constexpr std::size_t kLongestWidth = 2;
  const std::string name = path.filename();
  Pattern pattern{path.parent_path(), {}, 0, {}};
  bool numbered = false;
  for (std::size_t i = 0; i < name.size(); ++i) {
    const std::size_t end = name.find_first_not_of("0123456789", i + 1);
    const bool is_number = name[i] == '%' && end != std::string::npos && name[end] == 'd' &&
                           (end == i + 1 || name[i + 1] == '0') && end - i <= kLongestWidth + 2;
    if (is_number) {
      if (numbered) return std::nullopt;
      numbered = true;
      std::from_chars(&name[i + 1], &name[end], pattern.digits);
      i = end;
    } else {
      (numbered ? pattern.suffix : pattern.prefix) += name[i];
      if (name.compare(i, 2, "%%") == 0) ++i;
    }
  }
  return numbered ? std::optional(pattern) : std::nullopt;
}

std::string url_scheme(std::string_view text) {
  const std::size_t end = text.find("://");
  if (end == std::string_view::npos) return {};
  const std::string_view scheme = text.substr(0, end);
  const bool valid = std::ranges::all_of(scheme, [](unsigned char c) { return std::isalnum(c); });
  return valid ? lower_case(scheme) : std::string();
}

bool is_camera(const struct stat& status) {
  constexpr unsigned kVideoForLinux = 81;
  return S_ISCHR(status.st_mode) && major(status.st_rdev) == kVideoForLinux;
}

Locator locate(std::string_view view) {
  const std::string text(view);
  if (text == "-") return {LocatorKind::pipe, text};
  if (struct stat status{}; stat(text.c_str(), &status) == 0) {
    return is_camera(status) ? Locator{LocatorKind::camera, text, true}
                             : Locator{LocatorKind::file, text};
  }
  if (const std::string scheme = url_scheme(text); !scheme.empty()) {
    if (scheme == "file") return {LocatorKind::file, text.substr(scheme.size() + 3)};
    return {LocatorKind::url, scheme + text.substr(scheme.size()), !is_among(scheme, "http https")};
  }
  // A camera that is unplugged now may be back later.
  if (text.starts_with("/dev/video") || text.starts_with("/dev/v4l/")) {
    return {LocatorKind::camera, text, true};
  }
  if (is_image_name(text) && parse_pattern(text)) return {LocatorKind::sequence, text};
  return {LocatorKind::file, text};
}

}  // namespace

std::string Locator::url() const {
  const std::size_t login = text.find("://") + 3;
  const std::size_t end = text.find_first_of("/?#", login);
  const std::size_t at = text.rfind('@');
  if (kind != LocatorKind::url || at == std::string::npos || end > at) return text;
  // Read as it stands, the address has a fragment, which no server gets, or a port that is none.
  const std::size_t colon = text.find_last_of(":@]/", end - 1);
  const bool bad_port = text[colon] == ':' &&
                        (colon + 1 == end || text.find_first_not_of("0123456789", colon + 1) < end);
  if (text[end] != '#' && !bad_port) return text;
  std::string escaped = text.substr(0, login);
  for (const char letter : text.substr(login, at - login)) {
    const bool ends_host = letter == '/' || letter == '?' || letter == '#';
    escaped +=
        ends_host ? fmt::format("%{:02X}", static_cast<int>(letter)) : std::string(1, letter);
  }
  return escaped + text.substr(at);
}

std::string Locator::display() const {
  return printable(redact_address(text));
}

Locator locate_input(std::string_view text) {
  const Locator locator = locate(text);
  std::error_code missing;
  const bool is_sdp = locator.kind == LocatorKind::file && extension_of(locator.text) == "sdp" &&
                      fs::is_regular_file(locator.text, missing);
  return is_sdp ? Locator{LocatorKind::sdp, locator.text, true} : locator;
}

Locator locate_output(std::string_view text) {
  Locator locator = locate(text);
  if (locator.kind == LocatorKind::camera) return {LocatorKind::file, locator.text};
  locator.live = locator.kind == LocatorKind::url;
  return locator;
}

bool is_image_name(const fs::path& path) {
  return is_among(extension_of(path), kImageExtensions);
}

bool is_media_file(const fs::path& path) {
  return !path.filename().string().starts_with('.') &&
         (is_image_name(path) || is_among(extension_of(path), kVideoExtensions));
}

const std::set<std::string>& SequenceFinder::names_in(const fs::path& folder) {
  const auto [listed, is_new] = folders_.try_emplace(folder);
  if (!is_new) return listed->second;
  std::error_code unreadable;
  for (const fs::path& file : fs::directory_iterator(folder.empty() ? "." : folder, unreadable)) {
    listed->second.insert(file.filename());
  }
  return listed->second;
}

std::vector<fs::path> SequenceFinder::files(std::string_view text) {
  const std::optional<Pattern> pattern = parse_pattern(text);
  if (!pattern) return {};
  std::map<long, fs::path> by_number;
  const std::set<std::string>& names = names_in(pattern->folder);
  const auto end = names.upper_bound(pattern->prefix + static_cast<char>('9' + 1));
  for (auto next = names.lower_bound(pattern->prefix + '0'); next != end; ++next) {
    const std::string& name = *next;
    if (!name.ends_with(pattern->suffix)) continue;
    const std::size_t first = pattern->prefix.size();
    const std::size_t last = std::max(first, name.size() - pattern->suffix.size());
    long number = -1;
    std::from_chars(&name[first], &name[last], number);
    if (number >= 0 && pattern->name(number) == name) by_number[number] = pattern->folder / name;
  }
  std::vector<fs::path> files;
  files.reserve(by_number.size());
  for (auto& [number, file] : by_number) files.push_back(std::move(file));
  return files;
}

fs::path sequence_file(std::string_view text, long number) {
  const std::optional<Pattern> pattern = parse_pattern(text);
  return pattern ? pattern->folder / pattern->name(number) : fs::path(text);
}

}  // namespace pulvinar::media
