#include "watch/storage/archive.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <utility>
#include <vector>

#include "core/atomic_file.h"
#include "core/error.h"
#include "core/log.h"

namespace pulvinar::watch {
namespace {

namespace fs = std::filesystem;

// A file is listed before it is made, and sealed with its size and time when it is complete.
// An exclusive write-ahead log needs no shared memory, so it works on a network disk.
constexpr Database::Format kIndexFormat{
    .version = 1,
    .settings =
        "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL;"
        "PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 64",
    .schema = R"(
      CREATE TABLE files (name TEXT PRIMARY KEY, camera TEXT NOT NULL, bytes INTEGER, modified INTEGER);
      CREATE TABLE cameras (name TEXT PRIMARY KEY, keep_days REAL);
      CREATE INDEX files_by_age ON files (modified);
      CREATE INDEX files_by_camera ON files (camera, modified);)"};

/// The size of a regular file, and its time of change in seconds since 1970.
std::optional<std::pair<std::int64_t, std::int64_t>> size_and_time(const fs::path& path) {
  struct stat status {};
  if (lstat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return std::pair<std::int64_t, std::int64_t>(status.st_size, status.st_mtime);
}

void make_folder(const fs::path& folder) {
  std::error_code problem;
  if (!folder.empty()) fs::create_directories(folder, problem);
  if (problem) throw_write_error(folder.string(), problem.value());
}

}  // namespace

Archive::Entry::Entry(Archive& archive, fs::path path, const std::string& camera)
    : archive_(archive), path_(std::move(path)) {
  const std::string name = archive.name_of(path_);
  const std::scoped_lock lock(archive.mutex_);
  Database& index = archive.index();
  make_folder(path_.parent_path());
  const std::int64_t replaced = index.integer("SELECT bytes FROM files WHERE name = ?", {name});
  index.run("REPLACE INTO files (name, camera) VALUES (?, ?)", {name, camera});
  archive.bytes_ -= replaced;
  index.run("INSERT OR IGNORE INTO cameras (name) VALUES (?)", {camera});
  archive.writing_.insert(name);
}

Archive::Entry::~Entry() {
  const std::string name = archive_.name_of(path_);
  const std::scoped_lock lock(archive_.mutex_);
  archive_.writing_.erase(name);
  try {
    archive_.seal(name);
  } catch (const Error& error) {
    log::debug("{}", error.what());  // `prune` tries again.
  }
}

Archive::Archive(fs::path folder) : folder_(std::move(folder)) {
  try {
    index();
  } catch (const Error&) {
    if (is_disk_full(folder_)) return;
    if (lock_ >= 0) close(lock_);
    throw;
  }
}

Archive::~Archive() {
  index_.reset();
  if (lock_ >= 0) close(lock_);
}

Database& Archive::index() {
  const fs::path path = folder_ / ".pulvinar-files.db";
  if (std::error_code problem; index_ && !fs::exists(path, problem) && !problem) {
    index_.reset();  // Somebody has deleted it, perhaps with the folder.
    close(std::exchange(lock_, -1));
  }
  if (index_) return *index_;
  lock_folder();
  Database index(path, kIndexFormat);
  bytes_ = index.integer("SELECT sum(bytes) FROM files");
  return index_.emplace(std::move(index));
}

void Archive::lock_folder() {
  make_folder(folder_);
  if (lock_ < 0) lock_ = open(folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (lock_ < 0 || access(folder_.c_str(), W_OK) != 0) throw_write_error(folder_.string(), errno);
  if (flock(lock_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return;
  throw Error(fmt::format("another 'pulvinar watch' writes to {}; stop it, or name another folder",
                          folder_.string()));
}

std::string Archive::name_of(const fs::path& path) const {
  return fs::absolute(path).lexically_normal().lexically_relative(
      fs::absolute(folder_).lexically_normal());
}

bool Archive::is_writing(const fs::path& path) const {
  const std::scoped_lock lock(mutex_);
  return writing_.contains(name_of(path));
}

void Archive::seal(const std::string& name) {
  const auto found = size_and_time(folder_ / name);
  if (!found) return index().run("DELETE FROM files WHERE name = ?", {name});
  const auto [bytes, modified] = *found;
  index().run("UPDATE files SET bytes = ?, modified = ? WHERE name = ?", {bytes, modified, name});
  bytes_ += bytes;
}

/// Those that were being written when the program was killed, or the disk was full.
void Archive::seal_abandoned() {
  std::vector<std::string> names;
  index().run("SELECT name FROM files WHERE modified IS NULL", {}, [&](const Database::Row& row) {
    if (!writing_.contains(row.text(0))) names.push_back(row.text(0));
  });
  for (const std::string& name : names) {
    AtomicFile::remove_abandoned(folder_ / name);
    seal(name);
  }
}

std::optional<Archive::File> Archive::first_of(const char* sql,
                                               std::initializer_list<Database::Value> values) {
  std::optional<File> file;
  index().run(sql, values, [&](const Database::Row& row) {
    file = {row.text(0), row.integer(1), row.integer(2)};
  });
  return file;
}

// The file goes first, since the index may need its room.
void Archive::remove(const File& file) {
  const fs::path path = folder_ / file.name;
  if (size_and_time(path) == std::pair(file.bytes, file.modified) && unlink(path.c_str()) != 0) {
    log::warning("cannot delete {}: {}", path.string(), std::generic_category().message(errno));
  }
  const fs::path inner = fs::path(file.name).parent_path();
  const auto is_beside = [&](const fs::path& other) { return other.parent_path() == inner; };
  if (!inner.empty() && std::ranges::none_of(writing_, is_beside)) rmdir((folder_ / inner).c_str());
  index().run("DELETE FROM files WHERE name = ?", {file.name});
  bytes_ -= file.bytes;
}

void Archive::prune(const Retention& retention) {
  constexpr int kMostAtOnce = 500;  // New files wait meanwhile.
  const std::scoped_lock lock(mutex_);
  int removed = 0;
  const auto remove_any = [&](const std::optional<File>& file) {
    if (file) remove(*file);
    return file && ++removed < kMostAtOnce;
  };
  for (const auto& [camera, oldest] : age_limits(index(), retention)) {
    const std::chrono::duration<double> limit = oldest.time_since_epoch();
    while (remove_any(first_of(
        "SELECT name, bytes, modified FROM files WHERE camera = ? AND modified < ? - 1 LIMIT 1",
        {camera, limit.count()}))) {
    }
  }
  while (retention.gigabytes && static_cast<double>(bytes_) > *retention.gigabytes * 1e9 &&
         remove_any(first_of("SELECT name, bytes, modified FROM files WHERE modified IS NOT NULL "
                             "ORDER BY modified LIMIT 1",
                             {}))) {
  }
  seal_abandoned();
}

bool is_disk_full(fs::path path) {
  constexpr std::uintmax_t kLeastBytes = 1 << 20;
  std::error_code missing;
  path = fs::absolute(path, missing);
  while (!fs::exists(path, missing) && path.has_relative_path()) path = path.parent_path();
  const fs::space_info space = fs::space(path, missing);
  return space.capacity > 0 && space.available < kLeastBytes;
}

}  // namespace pulvinar::watch
