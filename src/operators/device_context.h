#pragma once

#include <initializer_list>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "devices/picture_buffer.h"
#include "kernels/expression/expression_evaluator.h"
#include "kernels/operator_table.h"
#include "kernels/scale/luma_scaler.h"

namespace pulvinar::operators {

using devices::PlaneBatch;
using Plan = kernels::expression::Plan;

/// Of one format, complete, and on the context's device. There is at least one.
using Pictures = std::span<const Picture>;

/// What the operators work with on one device: a queue, its memory and its kernels. Planes from it
/// may be dropped as soon as their work is enqueued. One thread at a time may use it.
class DeviceContext {
 public:
  /// The queue must outlive it.
  explicit DeviceContext(devices::Queue& queue);

  [[nodiscard]] devices::Queue& queue() const { return *queue_; }
  [[nodiscard]] devices::BufferPool& memory() { return memory_; }
  [[nodiscard]] kernels::Workspace space() { return {*queue_, memory_}; }
  [[nodiscard]] const kernels::OperatorTable& kernels() const { return kernels_; }

  /// With any contents.
  template <class T>
  PlaneBatch<T> take(Size size, int count = 1) {
    return {memory_, size, count};
  }

  template <class T>
  PlaneBatch<T> upload(const std::vector<T>& values) {
    const auto copy = take<T>({static_cast<int>(values.size()), 1});
    queue_->copy(copy.data(), values.data(), copy.bytes());
    return copy;
  }

  /// Enqueues a copy to the host. Keep the result until the queue has done that, and read it then.
  template <class T>
  PlaneBatch<T> fetch(const PlaneBatch<T>& planes) {
    if (queue_->device().shares_host_memory()) return planes;
    const PlaneBatch<T> copy(queue_->device().staging(), planes.size(), planes.count());
    queue_->copy(copy.data(), planes.data(), planes.bytes());
    return copy;
  }

  /// These two wait for the work so far. The copy is in the host's memory.
  devices::PictureBuffer download(const devices::PictureBuffer& picture);
  template <class T>
  std::vector<T> download(const PlaneBatch<T>& planes) {
    std::vector<T> values(planes.size().area() * planes.count());
    queue_->copy(values.data(), planes.data(), planes.bytes());
    queue_->finish();
    return values;
  }

  void sweep(const kernels::Rule& rule, Size size = {1, 1}, int layers = 1) {
    kernels_.sweep(*queue_, rule, size, layers);
  }

  void resample(const kernels::Resampling<std::uint8_t>& rules);

  /// Planes of `size`, from 0 to 255.
  PlaneBatch<float> grey(Pictures pictures, Size size);

  /// One batch for each of the plan's outputs, like the first of `inputs`.
  std::vector<PlaneBatch<float>> evaluate(const Plan& plan,
                                          std::span<const Planes<const float>> inputs);
  std::vector<PlaneBatch<float>> evaluate(const Plan& plan, Planes<const float> input) {
    return evaluate(plan, {&input, 1});
  }

  /// Lets go of what is kept for the sizes that have been seen.
  void trim();

 private:
  struct Scaling {
    PictureFormat from;
    Size to;
    std::unique_ptr<kernels::LumaScaler> scaler;
  };

  const kernels::OperatorTable& kernels_;
  devices::BufferPool memory_;
  devices::Queue* queue_;
  std::unique_ptr<kernels::ExpressionEvaluator> evaluator_;
  std::vector<Scaling> scalings_;
};

/// Compiles expressions of one input, `v`, that are known to be right.
Plan plan_of(std::initializer_list<std::string_view> expressions);

}  // namespace pulvinar::operators
