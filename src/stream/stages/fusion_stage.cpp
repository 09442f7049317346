#include <fmt/format.h>

#include "models/gaze/gaze_fusion.h"
#include "models/saliency/fusion.h"
#include "stream/stages/stages.h"

namespace pulvinar::stream {
namespace {

constexpr PlaneSlot<float> kStaticMap = device_map_slot(Pathway::static_only);
constexpr PlaneSlot<float> kDynamicMap = device_map_slot(Pathway::dynamic_only);
constexpr PlaneSlot<float> kFusedMap = device_map_slot(Pathway::fused);

void fuse_classic(models::Fusion& fusion, Batch& batch) {
  batch.set_planes(kFusedMap, fusion.run(batch.planes(kStaticMap), batch.planes(kDynamicMap)));
}

}  // namespace

StageDescriptor fusion_stage(const GazeModelPtr& model) {
  StageDescriptor stage{.name = "fusion",
                        .variant = fmt::to_string(fmt::ptr(model)),
                        .reads = {kStaticMap, kDynamicMap},
                        .writes = {kFusedMap},
                        .extent = StageDescriptor::Extent::analysis,
                        .affinity = StageDescriptor::Affinity::spread,
                        .beside = "static",
                        .make = model_function<models::Fusion>(&fuse_classic)};
  if (!model) return stage;
  const bool reads_static = model->fusion.still != 0;
  const auto fuse = [reads_static](models::GazeFusion& fusion, Batch& batch) {
    kernels::PathwayMaps maps{
        {}, batch.planes(kDynamicMap), batch.planes(kAppearance), batch.planes(kCutFlags).data};
    if (reads_static) maps.still = batch.planes(kStaticMap);
    batch.set_planes(kFusedMap, fusion.run(maps, batch.states<models::FrameHistory>()));
  };
  stage.reads = {kDynamicMap, kAppearance, kCutFlags};
  if (reads_static) stage.reads.push_back(kStaticMap);
  stage.past = models::frames_of_memory(*model);
  stage.state_bytes = [model](const StreamFormat& format) {
    return models::GazeFusion::history_bytes(format.analysis, *model);
  };
  stage.make_state = empty_state<models::FrameHistory>;
  stage.make = model_function<models::GazeFusion>(fuse, model);
  return stage;
}

}  // namespace pulvinar::stream
