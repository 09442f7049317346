#include <fmt/format.h>

#include "models/gaze/gaze_fusion.h"
#include "models/saliency/dynamic_pathway.h"
#include "models/saliency/fusion.h"
#include "stream/stages/stages.h"

namespace pulvinar::stream {
namespace {

constexpr PlaneSlot<float> kStaticMap = device_map_slot(Pathway::static_only);
constexpr PlaneSlot<float> kDynamicMap = device_map_slot(Pathway::dynamic_only);
constexpr PlaneSlot<float> kFusedMap = device_map_slot(Pathway::fused);

class ClassicFusionStage final : public Stage {
 public:
  explicit ClassicFusionStage(const StageSetup& setup)
      : fusion_(setup.queue, setup.format.analysis) {}

  void enqueue(Batch& batch) override {
    batch.set_planes(kFusedMap, fusion_.run(batch.planes(kStaticMap), batch.planes(kDynamicMap)));
  }

 private:
  models::Fusion fusion_;
};

class GazeFusionStage final : public Stage {
 public:
  GazeFusionStage(const StageSetup& setup, GazeModelPtr model)
      : model_(std::move(model)), fusion_(setup.queue, setup.format.analysis, *model_) {}

  void enqueue(Batch& batch) override {
    std::vector<models::GazeHistory*> histories(batch.size());
    for (int i = 0; i < batch.size(); ++i) histories[i] = &batch.state<models::GazeHistory>(i);
    const kernels::PathwayMaps maps{batch.planes(kStaticMap), batch.planes(kDynamicMap),
                                    batch.planes(kAppearance), batch.planes(kCutFlags).data};
    batch.set_planes(kFusedMap, fusion_.run(maps, histories));
  }

 private:
  GazeModelPtr model_;
  models::GazeFusion fusion_;
};

}  // namespace

StageDescriptor fusion_stage(const GazeModelPtr& model) {
  StageDescriptor stage{.name = "fusion",
                        .variant = fmt::to_string(fmt::ptr(model)),
                        .reads = {kStaticMap, kDynamicMap},
                        .writes = {kFusedMap},
                        .extent = StageDescriptor::Extent::analysis,
                        .affinity = StageDescriptor::Affinity::spread,
                        .beside = "static",
                        .make = stage_factory<ClassicFusionStage>()};
  if (!model) return stage;
  stage.reads.insert(stage.reads.end(), {kAppearance, kCutFlags});
  stage.past = models::kFramesOfMemory;
  stage.make_state = empty_state<models::GazeHistory>;
  stage.make = stage_factory<GazeFusionStage>(model);
  return stage;
}

}  // namespace pulvinar::stream
