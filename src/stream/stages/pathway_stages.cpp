#include <fmt/format.h>

#include "models/gaze/appearance_pathway.h"
#include "models/saliency/dynamic_pathway.h"
#include "models/saliency/static_pathway.h"
#include "stream/stages/stages.h"

namespace pulvinar::stream {
namespace {

class StaticStage final : public Stage {
 public:
  explicit StaticStage(const StageSetup& setup) : pathway_(setup.queue, setup.format.analysis) {}

  void enqueue(Batch& batch) override {
    batch.set_planes(device_map_slot(Pathway::static_only), pathway_.run(batch.planes(kLuma)));
  }

 private:
  models::StaticPathway pathway_;
};

class DynamicStage final : public Stage {
 public:
  explicit DynamicStage(const StageSetup& setup) : pathway_(setup.queue, setup.format.analysis) {}

  void enqueue(Batch& batch) override {
    std::vector<models::MotionStep> steps(batch.size());
    for (int i = 0; i < batch.size(); ++i) {
      steps[i] = {&batch.state<models::MotionHistory>(i),
                  1 / static_cast<float>(batch[i].intervals)};
    }
    const models::DynamicMaps result = pathway_.run(batch.planes(kLuma), steps);
    batch.set_planes(device_map_slot(Pathway::dynamic_only), result.maps);
    batch.set_planes(kCutFlags, result.cuts);
  }

 private:
  models::DynamicPathway pathway_;
};

class AppearanceStage final : public Stage {
 public:
  AppearanceStage(const StageSetup& setup, GazeModelPtr model)
      : model_(std::move(model)), pathway_(setup.queue, setup.format.analysis, *model_) {}

  void enqueue(Batch& batch) override {
    batch.set_planes(kAppearance, pathway_.run(batch.planes(kLuma), batch.planes(kColor)));
  }

 private:
  GazeModelPtr model_;
  models::AppearancePathway pathway_;
};

}  // namespace

// The costlier a pathway is, the higher its priority for a device of its own.

StageDescriptor dynamic_stage() {
  return {.name = "dynamic",
          .reads = {kLuma},
          .writes = {device_map_slot(Pathway::dynamic_only), kCutFlags},
          .past = models::kFramesOfMemory,
          .extent = StageDescriptor::Extent::analysis,
          .affinity = StageDescriptor::Affinity::spread,
          .priority = 3,
          .make_state = empty_state<models::MotionHistory>,
          .make = stage_factory<DynamicStage>()};
}

StageDescriptor static_stage() {
  return {.name = "static",
          .reads = {kLuma},
          .writes = {device_map_slot(Pathway::static_only)},
          .extent = StageDescriptor::Extent::analysis,
          .affinity = StageDescriptor::Affinity::spread,
          .priority = 2,
          .make = stage_factory<StaticStage>()};
}

StageDescriptor appearance_stage(const GazeModelPtr& model) {
  return {.name = "appearance",
          .variant = fmt::to_string(fmt::ptr(model)),
          .reads = {kLuma, kColor},
          .writes = {kAppearance},
          .extent = StageDescriptor::Extent::analysis,
          .affinity = StageDescriptor::Affinity::spread,
          .priority = 1,
          .make = stage_factory<AppearanceStage>(model)};
}

}  // namespace pulvinar::stream
