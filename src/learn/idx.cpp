#include "learn/idx.h"

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <memory>
#include <string>
#include <system_error>

#include "core/error.h"
#include "core/limits.h"
#include "core/text.h"

namespace pulvinar::learn {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t kMostIdxEntries = 10'000'000;
constexpr std::int64_t kMostIdxBytes = std::int64_t{4} << 30;

class IdxFile {
 public:
  IdxFile(const fs::path& path, int dimensions, std::string_view contents)
      : name_(path), file_(gzopen(path.c_str(), "rbe"), gzclose) {
    if (!file_) fail(lower_case(std::generic_category().message(errno)));
    constexpr std::uint8_t kUnsignedBytes = 8;
    if (read(4) != std::vector<std::uint8_t>{0, 0, kUnsignedBytes, std::uint8_t(dimensions)}) {
      fail(fmt::format("it is no IDX file of 8-bit {}", contents));
    }
  }

  int read_length(std::int64_t most) {
    std::int64_t length = 0;
    for (const std::uint8_t byte : read(4)) length = length << 8 | byte;
    if (length < 1 || length > most) fail(fmt::format("it states a length of {}", length));
    return static_cast<int>(length);
  }

  /// Reading past the data makes zlib test its checksum.
  std::vector<std::uint8_t> read_rest(std::int64_t count) {
    if (count > kMostIdxBytes) fail("it states more than 4 GiB of data");
    std::vector<std::uint8_t> bytes = read(count);
    std::uint8_t extra = 0;
    if (gzread(file_.get(), &extra, 1) > 0) fail("it holds more than its header states");
    if (status() != Z_OK) fail_to_read();
    return bytes;
  }

 private:
  /// Reads in steps, so that a wrong size in the header cannot cause a large allocation.
  std::vector<std::uint8_t> read(std::int64_t count) {
    std::vector<std::uint8_t> bytes;
    while (std::ssize(bytes) < count) {
      const auto step =
          static_cast<int>(std::min<std::int64_t>(count - std::ssize(bytes), 1 << 22));
      bytes.resize(bytes.size() + step);
      if (gzread(file_.get(), &bytes[bytes.size() - step], step) != step) fail_to_read();
    }
    return bytes;
  }

  [[nodiscard]] int status() const {
    int code = Z_OK;
    gzerror(file_.get(), &code);
    return code;
  }

  [[noreturn]] void fail_to_read() const {
    fail(status() == Z_OK || status() == Z_BUF_ERROR ? "it is truncated" : "it is damaged");
  }

  [[noreturn]] void fail(std::string_view cause) const {
    throw Error(fmt::format("cannot read {}: {}; fetch it again", name_, cause));
  }

  std::string name_;
  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
};

}  // namespace

bool is_idx_images_name(const fs::path& path) {
  std::string name = path.filename();
  if (name.ends_with(".gz")) name.resize(name.size() - 3);
  const bool is_idx = name.ends_with("ubyte") || name.ends_with(".idx") || name.ends_with("idx3");
  return is_idx && name.find("images") != std::string::npos;
}

std::optional<fs::path> idx_labels_of(const fs::path& images) {
  std::string name = images.filename();
  const auto replace = [&](std::string_view from, std::string_view to) {
    if (const std::size_t at = name.rfind(from); at != std::string::npos) {
      name.replace(at, from.size(), to);
    }
  };
  replace("images", "labels");
  replace("idx3", "idx1");
  if (name.ends_with(".gz")) replace(".gz", "");
  for (const fs::path& labels :
       {images.parent_path() / name, images.parent_path() / (name + ".gz")}) {
    if (std::error_code ignored; fs::is_regular_file(labels, ignored)) return labels;
  }
  return std::nullopt;
}

IdxImages read_idx_images(const fs::path& path) {
  IdxFile file(path, 3, "images");
  const int count = file.read_length(kMostIdxEntries);
  const int height = file.read_length(limits::kFrameSide);
  const Size size{file.read_length(limits::kFrameSide), height};
  return {size, file.read_rest(size.area() * count)};
}

std::vector<std::uint8_t> read_idx_labels(const fs::path& path) {
  IdxFile file(path, 1, "labels");
  return file.read_rest(file.read_length(kMostIdxEntries));
}

}  // namespace pulvinar::learn
