#pragma once

#include <filesystem>
#include <memory>
#include <stop_token>
#include <string>

#include "watch/footage/footage_file.h"
#include "watch/storage/worker.h"

namespace pulvinar::watch {

/// Makes H.264 of the clips that browsers cannot play, one at a time and on one core. A clip that
/// it cannot convert stays as it is, with a warning. Thread safe.
class ClipConverter {
 public:
  ClipConverter() = default;
  ClipConverter(const ClipConverter&) = delete;
  ClipConverter& operator=(const ClipConverter&) = delete;

  /// Waits some seconds for the clips that are left.
  ~ClipConverter();

  /// `original` is finished, and is deleted once `target` is. `archive` must outlive this.
  void convert(std::shared_ptr<const FootageFile> original, std::filesystem::path target,
               Archive& archive, std::string camera);

 private:
  std::stop_source stop_;
  Worker worker_;
};

}  // namespace pulvinar::watch
