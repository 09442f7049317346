#include "models/files/safetensors.h"

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <nlohmann/json.hpp>

#include "core/error.h"
#include "core/json.h"

namespace pulvinar::models {
namespace {

static_assert(std::endian::native == std::endian::little);

using Json = nlohmann::json;

constexpr const char* kChecksumKey = "crc32";

/// Parsed JSON takes many times the memory of its text.
constexpr std::uint64_t kLongestHeader = 8 << 20;

void check_shape(const std::string& name, const Tensor& tensor, std::uint64_t bytes) {
  double expected = sizeof(float);  // Which cannot overflow.
  for (const std::int64_t length : tensor.shape)
    expected *= static_cast<double>(std::max<std::int64_t>(length, 0));
  if (bytes == 0 || expected != static_cast<double>(bytes)) {
    throw Error("its tensor '" + name + "' does not fit its shape");
  }
}

void check_finite(const std::string& name, const Tensor& tensor) {
  if (!std::ranges::all_of(tensor.values, [](float value) { return std::isfinite(value); })) {
    throw Error("its tensor '" + name + "' has values that are not finite");
  }
}

/// Takes its bytes from `budget`, so that entries which overlap cannot
/// make a small file take much memory.
Tensor parse_tensor(const std::string& name, const Json& entry, std::string_view data,
                    std::uint64_t& budget) {
  if (entry.at("dtype") != "F32") throw Error("its tensor '" + name + "' is not float32");
  Tensor tensor{entry.at("shape").get<std::vector<std::int64_t>>(), {}};
  const auto begin = entry.at("data_offsets").at(0).get<std::uint64_t>();
  const auto end = entry.at("data_offsets").at(1).get<std::uint64_t>();
  if (end > data.size()) throw Error("it is truncated");
  check_shape(name, tensor, begin < end && end - begin <= budget ? end - begin : 0);
  budget -= end - begin;
  tensor.values.resize((end - begin) / sizeof(float));
  std::memcpy(tensor.values.data(), data.data() + begin, end - begin);
  check_finite(name, tensor);
  return tensor;
}

/// Of the contents and not of the bytes, so that it outlasts another program's saving the file.
std::string checksum_of(const TensorFile& file) {
  uLong sum = 0;
  const auto add = [&](const auto* data, std::size_t count) {
    sum = crc32_z(sum, reinterpret_cast<const Bytef*>(data), count * sizeof *data);
  };
  for (const auto& [key, value] : file.metadata) {
    for (const std::string* text : {&key, &value}) add(text->c_str(), text->size() + 1);
  }
  for (const auto& [name, tensor] : file.tensors) {
    add(name.c_str(), name.size() + 1);
    for (const std::int64_t length : tensor.shape) add(&length, 1);
    add(tensor.values.data(), tensor.values.size());
  }
  return fmt::format("{:08x}", sum);
}

}  // namespace

TensorFile parse_safetensors(std::string_view bytes) {
  std::uint64_t header_bytes = 0;
  if (bytes.size() <= sizeof header_bytes || bytes[sizeof header_bytes] != '{') {
    throw Error("it is no safetensors file");
  }
  std::memcpy(&header_bytes, bytes.data(), sizeof header_bytes);
  bytes.remove_prefix(sizeof header_bytes);
  if (header_bytes > bytes.size()) throw Error("it is truncated");
  if (header_bytes > kLongestHeader) throw Error("its header is too long");

  TensorFile file;
  const std::string_view data = bytes.substr(header_bytes);
  std::uint64_t budget = data.size();
  try {
    const Json header = Json::parse(bytes.substr(0, header_bytes));
    for (const auto& entry : header.items()) {
      if (entry.key() == "__metadata__") {
        entry.value().get_to(file.metadata);
      } else {
        file.tensors[entry.key()] = parse_tensor(entry.key(), entry.value(), data, budget);
      }
    }
  } catch (const Json::exception&) {
    throw Error("its header is damaged");
  }
  if (const auto stated = file.metadata.extract(kChecksumKey);
      stated && stated.mapped() != checksum_of(file)) {
    throw Error("it is damaged, as its checksum shows");
  }
  return file;
}

void write_safetensors(const TensorFile& file, const std::function<void(std::string_view)>& write) {
  std::string text;
  JsonWriter header(text);
  header.begin_object().key("__metadata__").begin_object();
  for (const auto& [key, value] : file.metadata) header.member(key, value);
  header.member(kChecksumKey, checksum_of(file));
  header.end_object();
  std::uint64_t offset = 0;
  for (const auto& [name, tensor] : file.tensors) {
    const std::uint64_t bytes = tensor.values.size() * sizeof(float);
    check_shape(name, tensor, bytes);
    check_finite(name, tensor);
    header.key(name).begin_object().member("data_offsets", std::array{offset, offset + bytes});
    header.member("dtype", "F32").member("shape", tensor.shape).end_object();
    offset += bytes;
  }
  header.end_object();
  text.append(-text.size() % sizeof(std::uint64_t), ' ');  // So that the tensors are aligned.
  const std::uint64_t header_bytes = text.size();
  if (header_bytes > kLongestHeader) throw Error("its header is too long");
  write({reinterpret_cast<const char*>(&header_bytes), sizeof header_bytes});
  write(text);
  for (const auto& [name, tensor] : file.tensors) {
    write({reinterpret_cast<const char*>(tensor.values.data()),
           tensor.values.size() * sizeof(float)});
  }
}

const std::string& TensorFile::text(std::string_view key) const {
  const auto found = metadata.find(key);
  if (found == metadata.end()) throw Error("its metadata lacks '" + std::string(key) + "'");
  return found->second;
}

std::int64_t TensorFile::integer(std::string_view key, std::int64_t least,
                                 std::int64_t most) const {
  const std::string& digits = text(key);
  std::int64_t value = 0;
  const auto [end, problem] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (problem != std::errc() || end != digits.data() + digits.size() || value < least ||
      value > most) {
    throw Error("its '" + std::string(key) + "' is not a whole number from " +
                std::to_string(least) + " to " + std::to_string(most));
  }
  return value;
}

const Tensor& TensorFile::tensor(std::string_view name,
                                 const std::vector<std::int64_t>& shape) const {
  const auto found = tensors.find(name);
  if (found == tensors.end()) throw Error("it has no tensor '" + std::string(name) + "'");
  const auto fits = [](std::int64_t wanted, std::int64_t length) {
    return wanted < 0 || wanted == length;
  };
  if (!std::ranges::equal(shape, found->second.shape, fits)) {
    throw Error("its tensor '" + std::string(name) + "' has the wrong shape");
  }
  return found->second;
}

}  // namespace pulvinar::models
