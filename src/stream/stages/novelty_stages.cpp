#include <algorithm>
#include <utility>

#include "kernels/cpu/parallel.h"
#include "models/events/masks.h"
#include "models/novelty/blob_tracker.h"
#include "models/novelty/novelty_pathway.h"
#include "stream/stages/stages.h"

namespace pulvinar::stream {
namespace {

constexpr PlaneSlot<std::uint8_t> kNoveltyCells{"novelty cells"};
constexpr PlaneSlot<float> kNoveltyMap = device_map_slot(Pathway::fused);
constexpr Slot<std::vector<models::Blob>> kBlobs{"blobs"};

struct BlobState {
  models::BlobTracker tracker;
  std::int64_t earlier_ids;
  models::ObservedTime clock{};
};

/// No gain follows the map, so a quiet scene stays cold. A fixed one makes up for the smoothing.
models::Grid absolute_heat(const models::MapSummary& summary) {
  constexpr float kGain = 1.5F;
  models::Grid heat = summary.smooth;
  for (float& cell : heat.cells) cell = std::min(kGain * cell, 1.0F);
  return heat;
}

}  // namespace

StageDescriptor cells_stage() {
  const auto run = [](devices::Queue& queue, Batch& batch) {
    batch.set_planes(kNoveltyCells,
                     models::make_novelty_cells(queue, batch.planes(kLuma), batch.planes(kColor)));
  };
  const auto bytes = [](const StreamFormat& format) -> std::size_t {
    return kernels::novelty::kCellPlanes * kernels::novelty::cell_grid(format.analysis).area();
  };
  return {.name = "cells",
          .reads = {kLuma, kColor},
          .writes = {kNoveltyCells},
          .extent = StageDescriptor::Extent::analysis,
          .affinity = StageDescriptor::Affinity::spread,
          .beside = "novelty",
          .output_bytes = bytes,
          .make = stage_function(&queue_of, run)};
}

// The settings are in the state, so that cameras with different ones share batches.
StageDescriptor novelty_stage(const models::NoveltySettings& settings, bool after_segments) {
  const auto run = [](models::NoveltyPathway& pathway, Batch& batch) {
    std::vector<models::NoveltyStep> steps(batch.size());
    for (int i = 0; i < batch.size(); ++i) {
      steps[i] = {&batch.state<models::NoveltyHistory>(i), batch[i].time()};
    }
    const models::NoveltyMaps result = pathway.run(batch.planes(kNoveltyCells), steps);
    batch.set_planes(kNoveltyMap, result.maps);
    batch.set_planes(kCutFlags, result.cuts);
  };
  const auto start = [settings](const StreamFormat& /*format*/) {
    return std::make_shared<models::NoveltyHistory>(models::NoveltyHistory{settings});
  };
  return {.name = "novelty",
          .reads = {kNoveltyCells},
          .writes = {kNoveltyMap, kCutFlags},
          .deferred = after_segments,
          .extent = StageDescriptor::Extent::analysis,
          .affinity = StageDescriptor::Affinity::spread,
          .priority = 1,
          .work_bytes_per_pixel = 24,
          .make_state = start,
          .make = model_function<models::NoveltyPathway>(run)};
}

StageDescriptor blobs_stage(const std::vector<models::Shape>& masks) {
  const auto find = [](Batch& batch) {
    const Planes<const float> maps = batch.planes(kNoveltyMap);
    kernels::cpu::for_each_index(batch.size(), maps.size.area(), [&](int index) {
      FrameContext& frame = batch[index];
      frame.set(kCut, batch.planes(kCutFlags).data[index] != 0);
      ImageView<const float> map = maps[index];
      models::Grid masked;
      if (const auto& own = batch.state<models::Masks>(index); !own.empty()) {
        masked = models::Grid(map.size);
        std::copy_n(map.data, map.size.area(), masked.cells.data());
        own.apply(masked);
        map = masked.view();
      }
      frame.set(summary_slot(Pathway::fused), models::summarize_map(map, frame.size));
      frame.set(kBlobs, models::find_blobs(map));
    });
  };
  const auto start = [masks](const StreamFormat& format) {
    return std::make_shared<models::Masks>(masks, format.analysis);
  };
  return {.name = "regions",
          .variant = "blobs",
          .reads = {kNoveltyMap, kCutFlags},
          .writes = {kCut, summary_slot(Pathway::fused), kBlobs},
          .extent = StageDescriptor::Extent::analysis,
          .loads_host = true,
          .make_state = start,
          .make = stage_function(find)};
}

StageDescriptor blob_tracking_stage(double min_area, RegionSlot regions,
                                    std::shared_ptr<const std::int64_t> earlier_ids) {
  const auto track = [regions](FrameContext& frame, BlobState& state) {
    frame.set(heat_slot(Pathway::fused), absolute_heat(frame.get(summary_slot(Pathway::fused))));
    const double time = state.clock.at(frame.time());
    auto found = state.tracker.update(frame.get(kBlobs), time, frame.get(kCut));
    for (models::Region& region : found) region.id += state.earlier_ids;
    frame.set(regions, std::move(found));
  };
  const auto start = [min_area, ids = std::move(earlier_ids)](const StreamFormat& format) {
    return std::make_shared<BlobState>(
        BlobState{{format.picture.size, format.analysis, min_area / 100}, ids ? *ids : 0});
  };
  return {.name = "track",
          .variant = "blobs",
          .reads = {kCut, summary_slot(Pathway::fused), kBlobs},
          .writes = {regions, heat_slot(Pathway::fused)},
          .ordered = true,
          .make_state = start,
          .make = frame_function<BlobState>(track)};
}

}  // namespace pulvinar::stream
