#pragma once

#include <dlpack/dlpack.h>
#include <pybind11/pytypes.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "pulvinar/result.h"

/// DLPack, in and out.
namespace pulvinar::python {

/// Another library's tensor, which it keeps for as long as this lives.
class Tensor {
 public:
  /// Consumes what `__dlpack__` returned.
  explicit Tensor(const pybind11::capsule& capsule);

  [[nodiscard]] std::uintptr_t address() const;
  [[nodiscard]] bool holds_bytes() const;
  [[nodiscard]] std::vector<std::int64_t> shape() const;
  [[nodiscard]] std::vector<std::int64_t> strides() const;  ///< In elements.

 private:
  std::shared_ptr<const DLTensor> tensor_;
};

/// What `__dlpack__` returns for a map. On a GPU, the memory is given back only once the consumer's
/// work has finished: that of the default stream if it said that it uses that, or else all.
pybind11::capsule export_map(Map map, std::optional<int> cuda_device, bool on_default_stream);

/// The same for pictures, as count x height x width x 3, or without the first axis.
pybind11::capsule export_pictures(const RgbPictures& pictures, bool as_batch,
                                  bool on_default_stream);

}  // namespace pulvinar::python
