#pragma once

#include <memory>
#include <span>

#include "core/image_view.h"
#include "devices/device.h"
#include "kernels/expression/plan.h"

namespace pulvinar::kernels {

/// Runs compiled image expressions. Every back end gives the same values, to the last bit.
class ExpressionEvaluator {
 public:
  virtual ~ExpressionEvaluator() = default;

  /// All batches have one size and count, and no output overlaps another batch. Inputs lie within
  /// `kLargestValue` of 0; one that the plan does not read may be empty. The workspace grows to
  /// what the plan needs, and is kept. `plan` may be dropped when this returns.
  virtual void run(const expression::Plan& plan, std::span<const Planes<const float>> inputs,
                   std::span<const Planes<float>> outputs) = 0;
};

namespace cpu {
std::unique_ptr<ExpressionEvaluator> make_expression_evaluator(devices::Queue& queue);
}
namespace cuda {
std::unique_ptr<ExpressionEvaluator> make_expression_evaluator(devices::Queue& queue);
}

}  // namespace pulvinar::kernels
