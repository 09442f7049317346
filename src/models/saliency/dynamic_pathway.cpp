#include "models/saliency/dynamic_pathway.h"

#include <algorithm>
#include <vector>

#include "kernels/flow/flow_estimator.h"
#include "kernels/kernel_table.h"
#include "kernels/motion/motion_contrast.h"

namespace pulvinar::models {

static_assert(kFramesOfMemory == kernels::kMedianFrames);

struct DynamicPathway::Impl {
  Impl(devices::Queue& queue, Size size)
      : device(queue.device()),
        estimator(kernels::kernels_for(device).make_flow_estimator(queue, size)),
        contrast(kernels::kernels_for(device).make_motion_contrast(queue, size)),
        frames(device, estimator->prepared_bytes(), 1),
        speeds(device, contrast->speed_bytes(), kFramesOfMemory - 1) {}

  /// Adds a frame to the batch, and moves its history on.
  void add(const MotionStep& step) {
    // Flow runs backwards in time, so that it lies on the grid of the frame that is shown.
    const auto pair = frames.advance(step.history->frames);
    prepared.push_back(pair.front());
    pairs.push_back({pair.front(), pair.back()});

    const auto recent = speeds.advance(step.history->speeds);
    slots.push_back({recent.front(), {}, step.speed_scale, recent.size() == 1});
    std::ranges::copy(recent.subspan(1), slots.back().earlier.begin());
  }

  void clear() {
    prepared.clear();
    pairs.clear();
    slots.clear();
    frames.begin_batch();
    speeds.begin_batch();
  }

  devices::Device& device;
  std::unique_ptr<kernels::FlowEstimator> estimator;
  std::unique_ptr<kernels::MotionContrast> contrast;
  HistoryPool<float> frames;
  HistoryPool<float> speeds;

  std::vector<float*> prepared;
  std::vector<kernels::FramePair> pairs;
  std::vector<kernels::SpeedSlot> slots;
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
