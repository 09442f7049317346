#include "stream/jobs/unfinished.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <filesystem>
#include <fstream>
#include <optional>
#include <random>
#include <sstream>

namespace pulvinar::stream {
namespace {

namespace fs = std::filesystem;

constexpr const char* kUnfinishedAttribute = "user.pulvinar.unfinished";
constexpr const char* kInputAttribute = "user.pulvinar.input";

fs::path marker_of(const media::Locator& output) {
  const fs::path path = output.text;
  return path.parent_path() / fmt::format(".{}.unfinished", path.filename().string());
}

bool is_on_disk(const media::Locator& output) {
  std::error_code ignored;
  return output.kind == media::LocatorKind::sequence ||
         (output.kind == media::LocatorKind::file && !output.text.empty() &&
          !fs::is_other(output.text, ignored));
}

/// The file that holds the attributes: of numbered images, the first.
fs::path first_file_of(const media::Locator& output) {
  if (output.kind != media::LocatorKind::sequence) return output.text;
  return media::sequence_file(output.text, 1);
}

bool set_attribute(const media::Locator& output, const char* name, const std::string& value) {
  return setxattr(first_file_of(output).c_str(), name, value.data(), value.size(), 0) == 0;
}

bool is_whole(const StreamResult& result) {
  return result.outcome == Outcome::done ||
         (result.outcome == Outcome::interrupted && result.frames > 0 && result.live);
}

/// Tells the markers that this process has made from those that it has found.
const std::string& own_token() {
  static const std::string token = fmt::format("{}-{}", getpid(), std::random_device()());
  return token;
}

/// The files' count, size and latest change; empty if one is no regular file.
std::string version_of(const std::vector<fs::path>& files) {
  std::int64_t bytes = 0;
  std::int64_t changed = 0;  // Whole seconds, since copies between file systems keep no more.
  for (const fs::path& file : files) {
    struct stat status {};
    if (stat(file.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
    bytes += status.st_size;
    changed = std::max<std::int64_t>(changed, status.st_mtime);
  }
  return fmt::format("{} {} {}", files.size(), bytes, changed);
}

std::optional<Origin> stored_origin(const media::Locator& output) {
  std::array<char, PATH_MAX> text{};
  if (getxattr(first_file_of(output).c_str(), kInputAttribute, text.data(), text.size() - 1) <= 0) {
    return std::nullopt;
  }
  std::istringstream lines(text.data());
  Origin origin;
  std::getline(lines, origin.version);
  std::getline(lines, origin.excerpt);
  std::getline(lines, origin.input, '\0');
  return origin;
}

}  // namespace

Origin origin_of(const std::string& input, const std::string& given_path,
                 const options::Settings& settings) {
  std::error_code ignored;
  const bool is_sequence = media::locate_input(input).kind == media::LocatorKind::sequence;
  Origin origin{
      version_of(is_sequence ? media::SequenceFinder().files(input) : std::vector<fs::path>{input}),
      "", fs::weakly_canonical(fs::absolute(input, ignored), ignored)};
  if (origin.version.empty()) {
    origin.input.clear();  // An address may hold a password.
  } else if (!given_path.empty()) {
    origin.version +=
        fmt::format(" {}", fs::last_write_time(given_path, ignored).time_since_epoch().count());
  }
  if (settings.start > 0 || settings.duration) {
    origin.excerpt = fmt::format("{} {}", settings.start, settings.duration.value_or(0));
  }
  if (settings.fps) origin.excerpt += fmt::format(" at {}", *settings.fps);
  return origin;
}

void mark_started(const std::string& output, const Origin& origin) {
  const media::Locator locator = media::locate_output(output);
  if (!is_on_disk(locator)) return;
  std::error_code ignored;
  const bool is_first = !fs::exists(marker_of(locator), ignored);
  std::ofstream marker(marker_of(locator));
  marker << (is_first ? own_token() : "") << '\n';
  if (!origin.version.empty() || !origin.excerpt.empty()) {
    marker << origin.version << '\n' << origin.excerpt << '\n' << origin.input;
  }
}

bool mark_ended(const Job& job, const StreamResult& result) {
  for (const std::string& name : job.own_outputs()) {
    const media::Locator output = media::locate_output(name);
    if (!is_on_disk(output)) continue;
    std::ifstream marker(marker_of(output));
    std::string token;
    std::string origin;
    std::getline(marker, token);
    std::getline(marker, origin, '\0');
    std::error_code missing;
    if (is_whole(result)) {
      // What a camera has shown cannot be made again.
      const bool is_camera = result.live && origin.starts_with('\n');
      if (!origin.empty() && !is_camera) set_attribute(output, kInputAttribute, origin);
    } else if (fs::exists(first_file_of(output), missing)) {
      // Numbered images stay after a failure too. Without attributes, the marker does the job.
      const bool is_short = result.frames > 0 && (result.outcome == Outcome::interrupted ||
                                                  output.kind == media::LocatorKind::sequence);
      if (is_short ? !set_attribute(output, kUnfinishedAttribute, "1") : token != own_token())
        continue;
    }
    fs::remove(marker_of(output), missing);
  }
  return is_whole(result);
}

bool mark_ended(const Plan& plan, const Report& report) {
  bool complete = true;
  for (std::size_t i = 0; i < plan.jobs.size(); ++i) {
    complete &= is_whole(report.jobs[i]) || mark_ended(plan.jobs[i], report.jobs[i]);
  }
  return complete;
}

OutputState state_of(const media::Locator& output, const Origin& wanted) {
  const std::optional<Origin> made_of = stored_origin(output);
  const bool differs = made_of && !made_of->version.empty() && !wanted.version.empty() &&
                       made_of->version != wanted.version;
  if (differs && made_of->input != wanted.input) return OutputState::foreign;
  std::error_code ignored;
  if (fs::exists(marker_of(output), ignored) ||
      getxattr(first_file_of(output).c_str(), kUnfinishedAttribute, nullptr, 0) >= 0) {
    return OutputState::cut_short;
  }
  const bool is_other_excerpt =
      made_of && !made_of->excerpt.empty() && made_of->excerpt != wanted.excerpt;
  return differs || is_other_excerpt ? OutputState::outdated : OutputState::finished;
}

}  // namespace pulvinar::stream
