#include <fmt/core.h>

#include <array>
#include <cstdint>
#include <fstream>
#include <map>
#include <regex>
#include <vector>

#include "core/error.h"
#include "eval/predictions.h"

namespace pulvinar::eval {
namespace {

template <class Value>
std::vector<float> read_values(std::istream& file, std::ptrdiff_t count) {
  std::vector<Value> values(count);
  file.read(reinterpret_cast<char*>(values.data()), count * std::ptrdiff_t{sizeof(Value)});
  return {values.begin(), values.end()};
}

}  // namespace

Maps open_npy(const std::filesystem::path& path) {
  static const std::map<std::string, decltype(&read_values<float>)> kTypes{
      {"<f4", read_values<float>},
      {"<f8", read_values<double>},
      {"|u1", read_values<std::uint8_t>},
      {"<u2", read_values<std::uint16_t>}};
  // Versions 1 to 3 of the format differ only in the bytes before the brace.
  static const std::regex kHeader(
      R"(^.NUMPY[^]{4,6}\{'descr': '(\S+)', 'fortran_order': False, )"
      R"('shape': \((?:(\d{1,9}), )?([1-9]\d{0,3}), ([1-9]\d{0,3})\), \} *\n)");
  std::array<char, 256> start{};
  std::ifstream(path, std::ios::binary).read(start.data(), start.size());
  std::cmatch header;
  if (!std::regex_search(start.cbegin(), start.cend(), header, kHeader) ||
      !kTypes.contains(header[1])) {
    throw Error(fmt::format(
        "{} is no array of frames x height x width; save one in C order, of float32, float64, "
        "uint8 or uint16, and under 10,000 a side",
        path.string()));
  }
  const Size size{std::stoi(header[4]), std::stoi(header[3])};
  const std::ptrdiff_t bytes = size.area() * (header.str(1).back() - '0');
  const auto read = [=, offset = header.length(), values = kTypes.at(header[1])](int frame) {
    std::ifstream file(path, std::ios::binary);
    media::GreyImage map{size, values(file.seekg(offset + frame * bytes), size.area())};
    if (!file) throw Error(fmt::format("{} is cut short; save it again", path.string()));
    return map;
  };
  return {path, header[2].matched ? std::stoi(header[2]) : 1, read};
}

}  // namespace pulvinar::eval
