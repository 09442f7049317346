// The numbers of the fields are those of onnx.proto.

#include "support/onnx_graph.h"

#include "support/scratch_folder.h"

namespace pulvinar::test {
namespace {

std::string varint(std::uint64_t value) {
  std::string bytes;
  for (; value >= 0x80; value >>= 7U) bytes += static_cast<char>(value | 0x80U);
  return bytes + static_cast<char>(value);
}

std::string number_field(unsigned field, std::int64_t value) {
  return varint(field << 3U) + varint(value);
}

std::string bytes_field(unsigned field, const std::string& bytes) {
  return varint(field << 3U | 2U) + varint(bytes.size()) + bytes;
}

std::string value_info(const std::string& name, const OnnxGraph::Shape& shape,
                       OnnxGraph::Type type) {
  std::string sides;
  for (int axis = 0; const std::int64_t side : shape) {
    const std::string symbol = name + std::to_string(axis++);
    sides += bytes_field(1, side < 0 ? bytes_field(2, symbol) : number_field(1, side));
  }
  return bytes_field(1, name) +
         bytes_field(2, bytes_field(1, number_field(1, type) + bytes_field(2, sides)));
}

std::string key_and_value(const std::string& key, const std::string& value) {
  return bytes_field(1, key) + bytes_field(2, value);
}

}  // namespace

std::string OnnxGraph::input(const std::string& name, const Shape& shape, Type type) {
  graph_ += bytes_field(11, value_info(name, shape, type));
  return name;
}

std::string OnnxGraph::constant(const Shape& shape, const std::vector<float>& values) {
  std::string name = new_name();
  std::string tensor = number_field(2, float32) + bytes_field(8, name);
  for (const std::int64_t side : shape) tensor += number_field(1, side);
  tensor += bytes_field(9, {reinterpret_cast<const char*>(values.data()), 4 * values.size()});
  graph_ += bytes_field(5, tensor);
  return name;
}

std::string OnnxGraph::external_constant(const std::string& location) {
  std::string name = new_name();
  graph_ += bytes_field(5, number_field(1, 1) + number_field(2, float32) + bytes_field(8, name) +
                               bytes_field(13, key_and_value("location", location)) +
                               number_field(14, 1));
  return name;
}

std::string OnnxGraph::node(const std::string& kind, const std::vector<std::string>& inputs,
                            const Attributes& attributes) {
  constexpr int kInteger = 2;
  constexpr int kIntegers = 7;
  std::string name = new_name();
  std::string node = bytes_field(2, name) + bytes_field(4, kind);
  for (const std::string& input : inputs) node += bytes_field(1, input);
  for (const auto& [key, value] : attributes) {
    const auto* list = std::get_if<Shape>(&value);
    std::string attribute = bytes_field(1, key) + number_field(20, list ? kIntegers : kInteger);
    for (const std::int64_t each : list ? *list : Shape{std::get<std::int64_t>(value)}) {
      attribute += number_field(list ? 8 : 3, each);
    }
    node += bytes_field(5, attribute);
  }
  graph_ += bytes_field(1, node);
  return name;
}

void OnnxGraph::output(const std::string& name, const std::string& value, const Shape& shape,
                       Type type) {
  const std::string cast = node("Cast", {value}, {{"to", type}});
  graph_ +=
      bytes_field(1, bytes_field(1, cast) + bytes_field(2, name) + bytes_field(4, "Identity"));
  graph_ += bytes_field(12, value_info(name, shape, type));
}

void OnnxGraph::set_metadata(const std::string& key, const std::string& value) {
  metadata_ += bytes_field(14, key_and_value(key, value));
}

std::string OnnxGraph::write(const std::string& path) const {
  write_file(path, number_field(1, 8) + bytes_field(8, number_field(2, 13)) + metadata_ +
                       bytes_field(7, bytes_field(2, "test") + graph_));
  return path;
}

}  // namespace pulvinar::test
