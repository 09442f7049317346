#include "stream/jobs/file_identity.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <filesystem>

#include "core/atomic_file.h"

namespace pulvinar::stream {
namespace {

namespace fs = std::filesystem;
using media::LocatorKind;

std::string inode_key(const struct stat& status) {
  return fmt::format("inode {} {}", status.st_dev, status.st_ino);
}

bool keeps_bytes(const struct stat& status) {
  return S_ISREG(status.st_mode) || S_ISFIFO(status.st_mode) || S_ISBLK(status.st_mode);
}

std::string path_key(const fs::path& path) {
  std::error_code problem;
  const fs::path resolved =
      fs::weakly_canonical(fs::absolute(follow_links(path), problem), problem);
  return "path " + (problem ? path : resolved).string();
}

void add_file(const fs::path& path, std::vector<std::string>& keys) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return keys.push_back(path_key(path));
  if (keeps_bytes(status)) keys.push_back(inode_key(status));
}

}  // namespace

std::vector<std::string> FileSurvey::existing_files(const media::Locator& locator) {
  std::vector<std::string> files;
  std::error_code ignored;
  if (locator.kind == LocatorKind::sequence) {
    for (const fs::path& file : sequences_.files(locator.text)) files.push_back(file);
  } else if (locator.kind == LocatorKind::file && fs::is_regular_file(locator.text, ignored)) {
    files.push_back(locator.text);
  }
  return files;
}

std::vector<std::string> FileSurvey::identities(const media::Locator& locator, int descriptor) {
  std::vector<std::string> keys;
  if (locator.kind == LocatorKind::url) return {"url " + locator.text};
  if (locator.kind == LocatorKind::pipe) {
    struct stat status {};
    const bool named = fstat(descriptor, &status) == 0 && keeps_bytes(status);
    return {named ? inode_key(status) : fmt::format("descriptor {}", descriptor)};
  }
  add_file(locator.text, keys);
  if (locator.kind == LocatorKind::sequence) {
    for (const std::string& file : existing_files(locator)) add_file(file, keys);
  }
  return keys;
}

}  // namespace pulvinar::stream
