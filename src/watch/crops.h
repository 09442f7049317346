#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace pulvinar::watch {

struct CropExport {
  std::filesystem::path store;
  std::filesystem::path folder;
  std::optional<std::string> camera{};  ///< None for all.
};

struct CropCounts {
  std::int64_t written = 0;
  std::int64_t known = 0;  ///< Left out, since they are somewhere below the folder already.
};

/// Writes each box of the store's snapshots as a JPEG file, cut as `--recognize` cuts a region. The
/// rig may be running. Throws Error.
CropCounts export_crops(const CropExport& request);

}  // namespace pulvinar::watch
