#pragma once

#include <filesystem>
#include <stop_token>
#include <string>

#include "watch/storage/archive.h"
#include "watch/storage/worker.h"

namespace pulvinar::watch {

/// Where a clip that browsers cannot play is written first.
inline std::filesystem::path unconverted_name(std::filesystem::path clip) {
  return clip.replace_extension(".mkv");
}

/// Makes H.264 of the clips that browsers cannot play, one at a time and on one core. A clip that
/// it cannot convert stays as it is, with a warning. Thread safe.
class ClipConverter {
 public:
  ClipConverter() = default;
  ClipConverter(const ClipConverter&) = delete;
  ClipConverter& operator=(const ClipConverter&) = delete;

  /// Waits some seconds for the clips that are left.
  ~ClipConverter();

  /// Makes `clip` of its unconverted file, and deletes that. `archive` must outlive this.
  void convert(std::filesystem::path clip, Archive& archive, std::string camera);

 private:
  std::stop_source stop_;
  Worker worker_;
};

}  // namespace pulvinar::watch
