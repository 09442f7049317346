#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

namespace pulvinar::test {

/// Builds a small ONNX file, of operator set 13. Its methods return the names of their results.
class OnnxGraph {
 public:
  /// As TensorProto numbers them.
  enum Type { float32 = 1, uint8 = 2, int64 = 7, float16 = 10 };

  using Shape = std::vector<std::int64_t>;  ///< -1 for a free dimension.
  using Attributes = std::map<std::string, std::variant<std::int64_t, Shape>>;

  std::string input(const std::string& name, const Shape& shape, Type type = float32);
  std::string constant(const Shape& shape, const std::vector<float>& values);

  /// One value, which is in another file.
  std::string external_constant(const std::string& location);

  std::string node(const std::string& kind, const std::vector<std::string>& inputs,
                   const Attributes& attributes = {});
  void output(const std::string& name, const std::string& value, const Shape& shape,
              Type type = float32);
  void set_metadata(const std::string& key, const std::string& value);

  /// Returns `path`.
  [[nodiscard]] std::string write(const std::string& path) const;

 private:
  std::string new_name() { return "t" + std::to_string(names_++); }

  std::string graph_;
  std::string metadata_;
  int names_ = 0;
};

}  // namespace pulvinar::test
