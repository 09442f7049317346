#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include "kernels/crop/input_writer.h"
#include "models/onnx/session.h"

namespace pulvinar::models {

/// A detector's images, and the sizes or masks that DETR's kin ask for beside them.
class DetectorInputs {
 public:
  /// `images` are on the session's device. Throws Error if it wants anything else.
  DetectorInputs(const onnx::Session& session, const kernels::InputFormat& format, int batch,
                 std::byte* images);
  DetectorInputs(const DetectorInputs&) = delete;
  DetectorInputs& operator=(const DetectorInputs&) = delete;

  [[nodiscard]] std::span<const onnx::Input> all() const { return inputs_; }

 private:
  std::deque<std::vector<std::int64_t>> extras_;
  std::vector<onnx::Input> inputs_;
};

}  // namespace pulvinar::models
