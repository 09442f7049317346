#include "models/saliency/dynamic_pathway.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "kernels/flow/flow_estimator.h"
#include "kernels/kernel_table.h"
#include "kernels/motion/motion_contrast.h"

namespace pulvinar::models {
namespace {

static_assert(kFramesOfMemory == kernels::kMedianFrames);

float* floats(const devices::Buffer& buffer) {
  return reinterpret_cast<float*>(buffer.get());
}

}  // namespace

struct DynamicPathway::Impl {
  Impl(devices::Queue& queue, Size size)
      : device(queue.device()),
        pool(device.make_private_pool()),
        estimator(kernels::kernels_for(device).make_flow_estimator(queue, size)),
        contrast(kernels::kernels_for(device).make_motion_contrast(queue, size)) {}

  /// Adds a frame to the batch, and moves its history on.
  void add(const MotionStep& step) {
    MotionHistory& history = *step.history;
    devices::Buffer frame = pool.acquire(estimator->prepared_bytes());
    devices::Buffer speeds = pool.acquire(contrast->speed_bytes());
    const bool first = !history.previous_frame;

    // Flow runs backwards in time, so that it lies on the grid of the frame that is shown.
    prepared.push_back(floats(frame));
    pairs.push_back({floats(frame), floats(first ? frame : history.previous_frame)});
    slots.push_back({floats(speeds), {}, step.speed_scale, first});
    std::ranges::transform(history.speeds, slots.back().earlier.begin(), floats);

    retired.push_back(std::exchange(history.previous_frame, std::move(frame)));
    std::rotate(history.speeds.begin(), history.speeds.end() - 1, history.speeds.end());
    retired.push_back(std::exchange(history.speeds.front(), std::move(speeds)));
  }

  void clear() {
    prepared.clear();
    pairs.clear();
    slots.clear();
    retired.clear();
  }

  devices::Device& device;
  devices::BufferPool pool;
  std::unique_ptr<kernels::FlowEstimator> estimator;
  std::unique_ptr<kernels::MotionContrast> contrast;

  std::vector<float*> prepared;
  std::vector<kernels::FramePair> pairs;
  std::vector<kernels::SpeedSlot> slots;
  std::vector<devices::Buffer> retired;  ///< Dropped from the histories; this batch reads them.
};

DynamicPathway::DynamicPathway(devices::Queue& queue, Size size)
    : impl_(std::make_unique<Impl>(queue, size)) {}

DynamicPathway::~DynamicPathway() = default;

DynamicMaps DynamicPathway::run(Planes<const float> luma, std::span<const MotionStep> steps) {
  Impl& impl = *impl_;
  devices::BufferPool& memory = impl.device.memory();
  DynamicMaps result{{memory, luma.size, luma.count},
                     {memory, {1, 1}, luma.count},
                     {memory, luma.size.decimated(kernels::kFlowGridStep), 2 * luma.count}};
  const devices::PlaneBatch<float>& flow = result.flow;
  impl.clear();
  for (const MotionStep& step : steps) impl.add(step);

  impl.estimator->prepare(luma, impl.prepared);
  impl.estimator->estimate(impl.pairs, flow.view(), result.cuts.data());
  impl.contrast->run(flow.view(), result.cuts.data(), impl.slots, result.maps.view());
  return result;
}

}  // namespace pulvinar::models
