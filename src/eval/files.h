#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace pulvinar::eval {

/// The entry of that name, or else the only one that differs from it just in letter case.
std::filesystem::path entry_of(const std::filesystem::path& folder,
                               const std::filesystem::path& name);

/// Also where Windows would find it. Always a regular file, so that a table cannot make the program
/// open a URL or a camera. Throws Error, with `remedy`, if there is none.
std::filesystem::path find_file(const std::filesystem::path& folder, std::string name,
                                std::string_view remedy);

std::string contents_of(const std::filesystem::path& path);

/// Those that are not hidden, with 9 before 10. Throws Error if the folder cannot be read.
std::vector<std::filesystem::path> entries_of(const std::filesystem::path& folder);
std::vector<std::filesystem::path> images_in(const std::filesystem::path& folder);

/// What names have in common that differ only in case and in leading zeros.
std::string name_key(std::string_view name);

/// A temporary folder with the files of a tar archive.
class UnpackedArchive {
 public:
  explicit UnpackedArchive(const std::filesystem::path& archive);
  UnpackedArchive(const UnpackedArchive&) = delete;
  UnpackedArchive& operator=(const UnpackedArchive&) = delete;
  ~UnpackedArchive() { remove(); }

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }

 private:
  void remove() const;

  std::filesystem::path folder_;
};

}  // namespace pulvinar::eval
