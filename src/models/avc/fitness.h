#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "devices/plane_batch.h"
#include "models/avc/avc_model.h"
#include "models/avc/cortex.h"
#include "models/svm/linear_svm.h"

namespace pulvinar::models::avc {

/// A descriptor's values are sorted, and so nearly alike: a low cost keeps the solver quick.
inline constexpr double kSvmCost = 0.1;

/// Scores programs on a sample of the training examples, which stays on the first device.
class Fitness {
 public:
  /// Takes about `pictures` examples, as many of each class. Throws UsageError unless two classes
  /// have two examples each.
  Fitness(const Examples& examples, Geometry geometry, int pictures, std::uint64_t seed,
          Queues queues);

  /// For each program, the area under the ROC curve of each class against the rest, on average.
  /// Every picture is scored by an SVM that has not seen it.
  std::vector<float> of(std::span<const Program> programs);

 private:
  [[nodiscard]] float cross_validate(std::span<const float> features) const;

  Geometry geometry_;
  int classes_ = 0;
  std::vector<int> labels_;  ///< Each class's pictures are together.
  devices::PlaneBatch<std::uint8_t> pictures_;
  Cortex cortex_;
};

}  // namespace pulvinar::models::avc
