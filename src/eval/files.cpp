#include "eval/files.h"

#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <utility>

#include "core/error.h"
#include "core/text.h"
#include "media/locator.h"

namespace pulvinar::eval {

namespace fs = std::filesystem;

fs::path entry_of(const fs::path& folder, const fs::path& name) {
  std::error_code ignored;
  if (fs::exists(folder / name, ignored)) return folder / name;
  std::vector<fs::path> alike;
  for (const fs::path& entry : fs::directory_iterator(folder, ignored)) {
    if (lower_case(entry.filename().string()) == lower_case(name.string())) alike.push_back(entry);
  }
  return alike.size() == 1 ? alike[0] : folder / name;
}

fs::path find_file(const fs::path& folder, std::string name, std::string_view remedy) {
  std::error_code ignored;
  if (fs::is_regular_file(folder / name, ignored)) return folder / name;
  std::ranges::replace(name, '\\', '/');
  fs::path path = folder;
  for (const fs::path& part : fs::path(name)) path = entry_of(path, part);
  if (fs::is_regular_file(path, ignored)) return path;
  throw Error(fmt::format("there is no file {}; {}", path.string(), remedy));
}

std::string contents_of(const fs::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) {
    throw Error(
        fmt::format("cannot read {}: {}", path.string(), std::generic_category().message(errno)));
  }
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return std::move(bytes).str();
}

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::error_code problem;
  std::vector<fs::path> entries;
  for (const fs::path& entry : fs::directory_iterator(folder, problem)) {
    if (!entry.filename().string().starts_with('.')) entries.push_back(entry);
  }
  if (problem) throw Error(fmt::format("cannot read {}: {}", folder.string(), problem.message()));
  std::ranges::sort(entries, {}, [](const fs::path& entry) {
    return std::pair(entry.stem().string().size(), entry.filename());
  });
  return entries;
}

std::vector<fs::path> images_in(const fs::path& folder) {
  std::vector<fs::path> images = entries_of(folder);
  std::erase_if(images, [](const fs::path& entry) { return !media::is_image_name(entry); });
  return images;
}

std::string name_key(std::string_view name) {
  return lower_case(name.substr(std::min(name.find_first_not_of('0'), name.size())));
}

UnpackedArchive::UnpackedArchive(const fs::path& archive) {
  std::error_code problem;
  std::string folder = fs::temp_directory_path(problem) / "pulvinar-XXXXXX";
  if (problem || mkdtemp(folder.data()) == nullptr) {
    throw Error(fmt::format("no temporary folder for {}; check TMPDIR", archive.string()));
  }
  folder_ = folder;
  std::array<std::string, 3> words{"tar", "-xof" + fs::absolute(archive).string(), "-C" + folder};
  const std::array<char*, 4> command{words[0].data(), words[1].data(), words[2].data(), nullptr};
  pid_t child = 0;
  int status = -1;
  if (posix_spawnp(&child, command[0], nullptr, nullptr, command.data(), environ) == 0) {
    TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  }
  if (status == 0) return;
  remove();
  throw Error(fmt::format("tar could not unpack {}; unpack it where it is", archive.string()));
}

void UnpackedArchive::remove() const {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

}  // namespace pulvinar::eval
