#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "models/detection/detection_settings.h"
#include "models/detection/detector.h"
#include "models/events/shapes.h"
#include "models/gaze/gaze_model.h"
#include "models/labels/updatable_recogniser.h"
#include "models/novelty/novelty_settings.h"
#include "stream/stages/operator.h"

/// The stages that the options choose among. Each line says what a stage reads and writes. For the
/// stages that users name in `--stages`, see operator.h.
namespace pulvinar::stream {

class ClassifierBatcher;
class DetectorQueues;

/// Null for the classic model.
using GazeModelPtr = std::shared_ptr<const models::GazeModel>;

/// A `make` for a stage that calls `work(step, batch)`, with a step of the model at the analysis
/// size.
template <class Step, class Work, class... Weights>
auto model_function(const Work& work, const std::shared_ptr<Weights>&... weights) {
  const auto make = [=](const StageSetup& setup) {
    return Step(setup.queue, setup.format.analysis, *weights...);
  };
  return stage_function(make, work);
}

/// The `make_own` of a stage that needs only its queue.
inline devices::Queue& queue_of(const StageSetup& setup) {
  return setup.queue;
}

/// kPicture -> kLuma, and kColor if asked.
StageDescriptor scale_stage(bool with_color);

/// kLuma -> the static map.
StageDescriptor static_stage();

/// kLuma -> the dynamic map, `cuts`, kFlow.
StageDescriptor dynamic_stage(PlaneSlot<std::uint8_t> cuts = kCutFlags);

/// kLuma, kColor -> kAppearance.
StageDescriptor appearance_stage(const GazeModelPtr& model);

/// The pathways' outputs -> the fused map.
StageDescriptor fusion_stage(const GazeModelPtr& model);

/// The maps of `pathways`, kLuma -> coarse grids of them, so that little goes to the host.
StageDescriptor smoothing_stage(const std::vector<Pathway>& pathways);

/// Those grids, kCutFlags -> the summaries, kCut.
StageDescriptor summary_stage(const std::vector<Pathway>& pathways);

/// The map of `pathway` -> kMap.
StageDescriptor map_stage(Pathway pathway);

/// The summaries of `shown`, kCut -> their heat, and the regions of `tracked` in `regions`. Their
/// ids follow `*earlier_ids`, if that is given, which is read when the first frame is due.
StageDescriptor regions_stage(const std::vector<Pathway>& shown, Pathway tracked,
                              RegionSlot regions, std::shared_ptr<const std::int64_t> earlier_ids,
                              const std::vector<models::Shape>& masks);

/// kLuma, kColor -> the novelty pathway's cells.
StageDescriptor cells_stage();

/// The cells -> the fused map, kCutFlags. It needs all of a stream's frames in order, so if they
/// may be decoded in segments it must run `after_segments`. On another device it learns afresh.
StageDescriptor novelty_stage(const models::NoveltySettings& settings, bool after_segments);

/// The novelty map, kCutFlags -> its summary and its blobs, kCut.
StageDescriptor blobs_stage(const std::vector<models::Shape>& masks);

/// The summary, the blobs, kCut -> the heat, and `regions` as from `regions_stage`. `min_area` is
/// in percent of the picture.
StageDescriptor blob_tracking_stage(double min_area, RegionSlot regions,
                                    std::shared_ptr<const std::int64_t> earlier_ids);

/// kFlow -> the camera's motion, and all other motion against it.
StageDescriptor motion_stage();

/// kPicture -> a look at all of it, which is under way. Where a file's every frame is seen, the
/// detector then need not wait for the tracker.
StageDescriptor early_look_stage(const std::shared_ptr<const models::Detector>& detector,
                                 const models::DetectionSettings& settings,
                                 const std::shared_ptr<DetectorQueues>& queues);

/// That motion and that look, `heat`, kCut, kPicture -> kSuspectedObjects, and `objects`, whose ids
/// are as from `regions_stage`.
StageDescriptor objects_stage(const std::shared_ptr<const models::Detector>& detector,
                              const models::DetectionSettings& settings, Slot<models::Grid> heat,
                              RegionSlot objects, std::shared_ptr<const std::int64_t> earlier_ids,
                              const std::shared_ptr<DetectorQueues>& queues);

/// `unlabelled`, kCut, kPicture -> `labelled`.
StageDescriptor label_stage(std::shared_ptr<const models::UpdatableRecogniser> recogniser,
                            const std::shared_ptr<ClassifierBatcher>& classifier,
                            RegionSlot unlabelled, RegionSlot labelled);

/// What `source` reports -> `json`.
StageDescriptor report_stage(const Operator& source, JsonSlot json);

/// What `operators` draw, and `picture` if that is not kPicture -> kLayers.
StageDescriptor layers_stage(std::span<const Operator> operators, PictureSlot picture);

/// kPicture, the heat of `shown`, kRegions or else kObjects, and kLayers if asked -> kDrawing.
StageDescriptor overlay_stage(const models::ViewSettings& view, const std::vector<Pathway>& shown,
                              bool with_layers, bool with_objects);

/// `picture` -> kResizedPicture, where the picture is.
StageDescriptor resize_stage(PictureSlot picture, Size size);

/// The summary of `pathway`, kCut -> kQuantiserOffsets.
StageDescriptor quantiser_stage(Pathway pathway, double strength);

/// `picture` -> `rgb`, where the picture is.
StageDescriptor rgb_stage(PictureSlot picture, RgbSlot rgb);

/// `from` -> `to`, on the host. It is for sinks, which read pixels where they lie.
template <class Pixels>
StageDescriptor download_stage(Slot<Resident<Pixels>> from, Slot<Resident<Pixels>> to) {
  const auto relay = [=](Batch& batch) {
    for (int i = 0; i < batch.size(); ++i) batch.set_pixels(i, to, batch.pixels(i, from));
  };
  return {.name = "download",
          .reads = {from},
          .writes = {to},
          .extent = StageDescriptor::Extent::picture,
          .mixes_streams = false,
          .make = stage_function(relay)};
}

}  // namespace pulvinar::stream
