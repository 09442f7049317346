#include "stream/jobs/inputs.h"

#include <fmt/core.h>
#include <glob.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <iterator>
#include <map>

#include "core/error.h"
#include "core/limits.h"
#include "core/log.h"
#include "core/text.h"
#include "stream/jobs/names.h"

namespace pulvinar::stream {
namespace {

namespace fs = std::filesystem;
using media::LocatorKind;

void check_count(std::size_t inputs) {
  if (inputs <= limits::kInputs) return;
  throw UsageError(
      fmt::format("more than {} inputs; split them over several runs", limits::kInputs));
}

std::vector<std::string> media_files_in(const std::string& folder, bool recursive) {
  std::vector<std::string> files;
  std::int64_t others = 0;
  std::error_code problem;
  for (fs::directory_iterator entry(folder, problem), end; entry != end; entry.increment(problem)) {
    std::error_code ignored;
    // A broken link is kept, so that its job says what is wrong with it.
    const bool file = entry->is_regular_file(ignored) || !entry->exists(ignored);
    if (file && media::is_media_file(entry->path())) {
      files.push_back(entry->path());
      check_count(files.size());
    } else if (entry->path().filename().string().starts_with('.')) {
      continue;
    } else if (recursive && entry->is_directory(ignored) && !entry->is_symlink(ignored)) {
      std::ranges::move(media_files_in(entry->path(), true), std::back_inserter(files));
      check_count(files.size());
    } else {
      log::debug("leaving {} out", entry->path().string());
      ++others;
    }
  }
  if (problem) {
    throw Error(
        fmt::format("cannot list {}: {}; check its permissions", folder, problem.message()));
  }
  if (others > 0) {
    log::info("{}: leaving out {} ({}, or neither video nor image)", folder,
              counted(others, "item"), recursive ? "links to folders" : "subfolders");
  }
  std::ranges::sort(files);
  return files;
}

/// Config files have no shell to do this for them.
std::vector<std::string> matches_of(const std::string& wildcard) {
  glob_t found{};
  glob(wildcard.c_str(), 0, nullptr, &found);  // NOLINT(concurrency-mt-unsafe): only with ~user.
  std::vector<std::string> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  return paths;
}

void add_path(const std::string& path, bool found, bool recursive, std::vector<Input>& inputs) {
  const auto add_file = [&](const std::string& file, bool was_found) {
    const media::Locator locator = media::locate_input(file);
    inputs.push_back({locator, name_of(locator), was_found});
  };
  std::error_code ignored;
  if (path == "-" || !fs::is_directory(path, ignored)) return add_file(path, found);
  const std::vector<std::string> files = media_files_in(path, recursive);
  for (const std::string& file : files) {
    add_file(file, true);
    inputs.back().name =
        fs::path(file).lexically_relative(path).replace_filename(inputs.back().name);
  }
}

void add_argument(const std::string& argument, bool recursive, std::vector<Input>& inputs) {
  if (argument.empty()) throw UsageError("an input's name is empty; name a file, or leave it out");
  std::error_code ignored;
  const bool wildcard = media::locate_input(argument).kind == LocatorKind::file &&
                        argument.find_first_of("*?") != std::string::npos &&
                        !fs::exists(argument, ignored);
  const auto matches = wildcard ? matches_of(argument) : std::vector<std::string>();
  if (matches.empty()) add_path(argument, false, recursive, inputs);
  for (const std::string& match : matches) add_path(match, true, recursive, inputs);
}

/// Phones keep IMG_1.JPG beside IMG_1.MOV. Their extensions then stay in their names.
void tell_apart(std::vector<Input>& inputs) {
  std::map<std::string, int> uses;
  for (const Input& input : inputs) ++uses[input.name];
  for (Input& input : inputs) {
    if (uses[input.name] > 1 && input.locator.kind == LocatorKind::file) {
      input.name = fs::path(input.name).replace_filename(fs::path(input.locator.text).filename());
    }
  }
}

void check_kinds(const std::vector<Input>& inputs) {
  std::size_t live = 0;
  std::size_t pipes = 0;
  for (const Input& input : inputs) {
    live += input.locator.live ? 1 : 0;
    pipes += input.locator.kind == LocatorKind::pipe ? 1 : 0;
  }
  if (pipes > 1) throw UsageError("standard input can be read only once; give - only once");
  if (live > limits::kLiveInputs) {
    throw UsageError(
        fmt::format("more than {} live inputs; split them over several runs", limits::kLiveInputs));
  }
}

}  // namespace

bool may_be_live(const media::Locator& input) {
  if (input.kind != media::LocatorKind::url) return input.live;
  const std::string path = lower_case(input.text.substr(0, input.text.find_first_of("?#")));
  constexpr std::array kEndsOfFiles{".mp4",  ".m4v", ".mov", ".mkv",
                                    ".webm", ".avi", ".gif", ".png"};
  return input.live ||
         std::ranges::none_of(kEndsOfFiles, [&](const char* end) { return path.ends_with(end); });
}

std::vector<Input> expand_inputs(std::span<const std::string> arguments, bool recursive) {
  if (arguments.empty()) throw UsageError("no input; name a video, an image, a folder or a URL");
  check_count(arguments.size());
  std::vector<Input> inputs;
  for (const std::string& argument : arguments) {
    add_argument(argument, recursive, inputs);
    check_count(inputs.size());
  }
  if (inputs.empty()) {
    throw Error(
        fmt::format("no video or image in {}; name the files, or the folder that holds them",
                    joined(arguments, ", ")));
  }
  check_kinds(inputs);
  tell_apart(inputs);
  return inputs;
}

}  // namespace pulvinar::stream
