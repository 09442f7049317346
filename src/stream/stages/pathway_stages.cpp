#include <fmt/format.h>

#include "models/gaze/appearance_pathway.h"
#include "models/saliency/dynamic_pathway.h"
#include "models/saliency/static_pathway.h"
#include "stream/stages/stages.h"

namespace pulvinar::stream {

// The pathways take devices of their own in this order. The first one's also decodes.

StageDescriptor dynamic_stage(PlaneSlot<std::uint8_t> cuts) {
  constexpr std::size_t kHistoryBytesPerPixel = 40;
  const auto run = [cuts](models::DynamicPathway& pathway, Batch& batch) {
    std::vector<models::MotionStep> steps(batch.size());
    for (int i = 0; i < batch.size(); ++i) {
      steps[i] = {&batch.state<models::MotionHistory>(i),
                  1 / static_cast<float>(batch[i].intervals)};
    }
    const models::DynamicMaps result = pathway.run(batch.planes(kLuma), steps);
    batch.set_planes(device_map_slot(Pathway::dynamic_only), result.maps);
    batch.set_planes(cuts, result.cuts);
    batch.set_planes(kFlow, result.flow);
  };
  return {.name = "dynamic",
          .reads = {kLuma},
          .writes = {device_map_slot(Pathway::dynamic_only), cuts, kFlow},
          .past = models::kFramesOfMemory,
          .extent = StageDescriptor::Extent::analysis,
          .affinity = StageDescriptor::Affinity::spread,
          .priority = 3,
          .work_bytes_per_pixel = 32,
          .state_bytes =
              [](const auto& format) { return kHistoryBytesPerPixel * format.analysis.area(); },
          .make_state = empty_state<models::MotionHistory>,
          .make = model_function<models::DynamicPathway>(run)};
}

StageDescriptor static_stage() {
  const auto run = [](models::StaticPathway& pathway, Batch& batch) {
    batch.set_planes(device_map_slot(Pathway::static_only), pathway.run(batch.planes(kLuma)));
  };
  return {.name = "static",
          .reads = {kLuma},
          .writes = {device_map_slot(Pathway::static_only)},
          .extent = StageDescriptor::Extent::analysis,
          .affinity = StageDescriptor::Affinity::spread,
          .priority = 2,
          .work_bytes_per_pixel = 80,
          .make = model_function<models::StaticPathway>(run)};
}

StageDescriptor appearance_stage(const GazeModelPtr& model) {
  const auto run = [](models::AppearancePathway& pathway, Batch& batch) {
    batch.set_planes(kAppearance, pathway.run(batch.planes(kLuma), batch.planes(kColor),
                                              batch.states<models::FrameHistory>()));
  };
  return {.name = "appearance",
          .variant = fmt::to_string(fmt::ptr(model)),
          .reads = {kLuma, kColor},
          .writes = {kAppearance},
          .past = model->network.past(),
          .extent = StageDescriptor::Extent::analysis,
          .affinity = StageDescriptor::Affinity::spread,
          .priority = 1,
          .work_bytes_per_pixel = 48,
          .state_bytes =
              [model](const auto& format) {
                return models::AppearancePathway::history_bytes(format.analysis, *model);
              },
          .make_state = empty_state<models::FrameHistory>,
          .make = model_function<models::AppearancePathway>(run, model)};
}

}  // namespace pulvinar::stream
