#include <fmt/core.h>

#include <fstream>

#include "core/error.h"
#include "devices/discovery.h"
#include "models/onnx/session.h"

namespace pulvinar::models::onnx {
namespace {

namespace fs = std::filesystem;

/// Reads a length of protobuf's, and that many bytes.
std::string_view counted_bytes(std::string_view bytes) {
  std::size_t length = 0;
  for (int shift = 0; !bytes.empty() && shift < 28; shift += 7) {
    const auto byte = static_cast<unsigned char>(bytes.front());
    bytes.remove_prefix(1);
    length |= std::size_t{byte & 0x7FU} << shift;
    if (byte < 0x80) break;
  }
  return bytes.substr(0, length);
}

// Older versions of ONNX Runtime read any file that a tensor names.
void check_model_file(const fs::path& file) {
  constexpr std::uintmax_t kLargestProtobuf = std::uintmax_t{2} << 30;
  constexpr std::string_view kLocationEntry = "\x0A\x08location\x12";
  std::error_code problem;
  const std::uintmax_t size = fs::file_size(file, problem);
  std::ifstream stream;
  if (!problem) stream.open(file, std::ios::binary);
  if (problem || !stream) {
    throw Error(fmt::format("cannot read {}; check its name and its permissions", file.string()));
  }
  if (size > kLargestProtobuf) throw Error(fmt::format("{} is no ONNX file", file.string()));
  std::string bytes(size, '\0');
  stream.read(bytes.data(), std::ssize(bytes));

  const fs::path folder = fs::canonical(fs::absolute(file).parent_path());
  for (std::size_t at = 0; (at = bytes.find(kLocationEntry, at)) != std::string::npos;) {
    at += kLocationEntry.size();
    const std::string_view location = counted_bytes(std::string_view(bytes).substr(at));
    const fs::path inner =
        fs::weakly_canonical(folder / location, problem).lexically_relative(folder);
    if (!inner.empty() && *inner.begin() != "..") continue;
    throw Error(fmt::format("{} points to data outside its folder, in {}; put that beside it",
                            file.string(), location));
  }
}

}  // namespace

TrialSession::TrialSession(const fs::path& file)
    : host(devices::open_device({devices::DeviceKind::cpu, 0})), queue(host->make_queue()) {
  check_model_file(file);
  session = open_session(file, *queue, 0);
}

}  // namespace pulvinar::models::onnx
