#include "stream/jobs/unfinished.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include <array>
#include <filesystem>
#include <fstream>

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

}  // namespace

std::string input_version(const std::string& input) {
  struct stat status {};
  if (stat(input.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
  // Whole seconds, since copies between file systems keep no more.
  return fmt::format("{} {}", status.st_size, status.st_mtime);
}

void mark_started(const std::string& output, const std::string& version) {
  const media::Locator locator = media::locate_output(output);
  if (is_on_disk(locator)) std::ofstream(marker_of(locator)) << version;
}

bool mark_ended(const Job& job, const StreamResult& result) {
  const bool is_short = !is_whole(result) && result.frames > 0;
  for (const std::string& name : job.own_outputs()) {
    const media::Locator output = media::locate_output(name);
    if (!is_on_disk(output)) continue;
    std::string version;
    std::getline(std::ifstream(marker_of(output)), version);
    if (is_whole(result) && !version.empty()) set_attribute(output, kInputAttribute, version);
    // Numbered images stay after a failure too. Without attributes, the marker does the job.
    const bool is_kept =
        result.outcome == Outcome::interrupted || output.kind == media::LocatorKind::sequence;
    if (is_short && is_kept && !set_attribute(output, kUnfinishedAttribute, "1")) continue;
    std::error_code missing;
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

bool is_outdated(const media::Locator& output, const std::string& version) {
  std::error_code ignored;
  if (fs::exists(marker_of(output), ignored)) return true;
  const fs::path marked = first_file_of(output);
  if (getxattr(marked.c_str(), kUnfinishedAttribute, nullptr, 0) >= 0) return true;
  std::array<char, 64> made_of{};
  return !version.empty() &&
         getxattr(marked.c_str(), kInputAttribute, made_of.data(), made_of.size() - 1) > 0 &&
         made_of.data() != version;
}

}  // namespace pulvinar::stream
