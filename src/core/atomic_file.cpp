#include "core/atomic_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <string>
#include <system_error>
#include <utility>

#include "core/error.h"
#include "core/open_files.h"

namespace pulvinar {
namespace {

namespace fs = std::filesystem;

/// Truncates a name so that the suffix fits in 255 bytes, without splitting a UTF-8 character.
std::string shortened(std::string name) {
  std::size_t length = 200;
  if (name.size() <= length) return name;
  while (length > 0 && (static_cast<unsigned char>(name[length]) & 0xC0U) == 0x80U) --length;
  name.resize(length);
  return name;
}

/// Returns an errno, or 0.
int rename_without_replacing(const fs::path& from, const fs::path& to) {
  if (renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0) return 0;
  if (errno != EINVAL && errno != ENOSYS) return errno;
  // Some network file systems lack the flag.
  if (access(to.c_str(), F_OK) == 0) return EEXIST;
  return std::rename(from.c_str(), to.c_str()) == 0 ? 0 : errno;
}

std::string remedy(int error) {
  switch (error) {
    case EMFILE:
    case ENFILE:
      return open_files_remedy();
    case ENOSPC:
    case EDQUOT:
      return "free some space, or write elsewhere";
    case ENOENT:
      return "create its folder first";
    case EISDIR:
      return "name a file in it";
    case EPIPE:
      return "the program that read it has ended";
    default:
      return "choose another place for it";
  }
}

}  // namespace

fs::path follow_links(fs::path path) {
  constexpr int kMostLinks = 40;
  std::error_code not_a_link;
  for (int i = 0; i < kMostLinks; ++i) {
    const fs::path next = fs::read_symlink(path, not_a_link);
    if (not_a_link) break;
    path = path.parent_path() / next;
  }
  return path;
}

void throw_write_error(std::string_view name, int error) {
  if (error == EEXIST) {
    throw Error(fmt::format("{} already exists; pass --overwrite to replace it", name));
  }
  throw Error(fmt::format("cannot write {}: {}; {}", name, std::generic_category().message(error),
                          remedy(error)));
}

AtomicFile::AtomicFile(fs::path target, bool overwrite)
    : target_(std::move(target)), overwrite_(overwrite) {
  struct stat existing {};
  const bool exists = stat(target_.c_str(), &existing) == 0;
  if (!exists && errno != ENOENT) fail(errno);
  if (exists && S_ISDIR(existing.st_mode)) fail(EISDIR);
  is_stream_ = exists && !S_ISREG(existing.st_mode);
  if (is_stream_) {
    path_ = resolved_ = target_;
    descriptor_ = open(path_.c_str(), O_WRONLY | O_CLOEXEC);
    if (descriptor_ < 0) fail(errno);
    return;
  }
  if (exists && !overwrite) fail(EEXIST);
  if (exists && access(target_.c_str(), W_OK) != 0) fail(errno);
  resolved_ = follow_links(target_);
  open_temporary();
  if (exists) fchmod(descriptor_, existing.st_mode & ACCESSPERMS);
}

AtomicFile::~AtomicFile() {
  close(descriptor_);
  if (path_ != resolved_) unlink(path_.c_str());
}

void AtomicFile::remove_abandoned(const fs::path& target) {
  const std::string prefix = fmt::format(".{}.", shortened(target.filename()));
  std::error_code ignored;
  for (const fs::path& file : fs::directory_iterator(target.parent_path(), ignored)) {
    if (file.filename().string().starts_with(prefix) && file.extension() == ".part") {
      fs::remove(file, ignored);
    }
  }
}

void AtomicFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail(errno);
    if (written > 0) bytes.remove_prefix(written);
  }
}

void AtomicFile::write_at(std::int64_t offset, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = pwrite(descriptor_, bytes.data(), bytes.size(), offset);
    if (written < 0 && errno != EINTR) fail(errno);
    if (written <= 0) continue;
    bytes.remove_prefix(written);
    offset += written;
  }
}

void AtomicFile::commit() {
  if (is_stream_) return;
  if (fsync(descriptor_) != 0 && errno != EINVAL) fail(errno);
  if (path_ != resolved_) take_final_name();
}

std::int64_t AtomicFile::follow_rotation() {
  struct stat own {};
  struct stat named {};
  const bool moved = fstat(descriptor_, &own) == 0 &&
                     (stat(resolved_.c_str(), &named) != 0 || named.st_ino != own.st_ino);
  if (moved) {
    const int flags = O_WRONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;
    const int fresh = open(resolved_.c_str(), flags, own.st_mode & ACCESSPERMS);
    if (fresh >= 0) close(std::exchange(descriptor_, fresh));
  }
  fcntl(descriptor_, F_SETFL, O_APPEND);  // It may be emptied before the next write, too.
  return lseek(descriptor_, 0, SEEK_END);
}

void AtomicFile::open_temporary() {
  static std::atomic<unsigned> serial = 0;
  const std::string name = shortened(resolved_.filename());
  do {
    path_ = resolved_.parent_path() / fmt::format(".{}.{}-{}.part", name, getpid(), serial++);
    descriptor_ = open(path_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
  } while (descriptor_ < 0 && errno == EEXIST);
  if (descriptor_ < 0) fail(errno);
}

void AtomicFile::take_final_name() {
  if (overwrite_) {
    if (std::rename(path_.c_str(), resolved_.c_str()) != 0) fail(errno);
  } else if (const int error = rename_without_replacing(path_, resolved_)) {
    fail(error);
  }
  path_ = resolved_;
}

void AtomicFile::fail(int error) const {
  throw_write_error(target_.string(), error);
}

}  // namespace pulvinar
