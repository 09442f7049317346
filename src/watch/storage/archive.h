#pragma once

#include <cstdint>
#include <filesystem>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "watch/storage/retention.h"

namespace pulvinar::watch {

/// A folder, with an index of the files that have been written below it. It deletes no other file,
/// and none that has changed since. One process at a time may have it. Thread safe.
class Archive {
 public:
  /// While this exists, its file is being written, and is not deleted.
  class Entry {
   public:
    /// Makes the file's folder. Throws Error.
    Entry(Archive& archive, std::filesystem::path path, const std::string& camera);
    Entry(const Entry&) = delete;
    Entry& operator=(const Entry&) = delete;
    ~Entry();

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }

   private:
    Archive& archive_;
    std::filesystem::path path_;
  };

  /// Throws Error if it cannot be written, unless that is since the disk is full.
  explicit Archive(std::filesystem::path folder);
  Archive(const Archive&) = delete;
  Archive& operator=(const Archive&) = delete;
  ~Archive();

  [[nodiscard]] bool is_writing(const std::filesystem::path& path) const;

  /// Deletes some of the files that are past `retention`, oldest first. Throws Error.
  void prune(const Retention& retention);

 private:
  struct File {
    std::string name;
    std::int64_t bytes;
    std::int64_t modified;
  };

  Database& index();
  void lock_folder();
  [[nodiscard]] std::string name_of(const std::filesystem::path& path) const;
  void seal(const std::string& name);
  void seal_abandoned();
  std::optional<File> first_of(const char* sql, std::initializer_list<Database::Value> values);
  void remove(const File& file);

  std::filesystem::path folder_;
  mutable std::mutex mutex_;
  int lock_ = -1;
  std::optional<Database> index_;  ///< Empty until the disk has had room for it.
  std::int64_t bytes_ = 0;         ///< Of the sealed files.
  std::set<std::string> writing_;
};

/// Whether the disk that holds `path`, or would, has less than a megabyte left.
bool is_disk_full(std::filesystem::path path);

}  // namespace pulvinar::watch
