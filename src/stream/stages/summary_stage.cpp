#include <algorithm>

#include "kernels/cpu/parallel.h"
#include "kernels/kernel_table.h"
#include "kernels/summary/summary.h"
#include "models/regions/visibility.h"
#include "stream/stages/stages.h"

namespace pulvinar::stream {

namespace {

constexpr PlaneSlot<float> kLumaGrids{"luma grids"};
constexpr PlaneSlot<float> kContrast{"contrast"};

constexpr PlaneSlot<float> grids_slot(Pathway pathway) {
  return PlaneSlot<float>{"grids", static_cast<int>(pathway)};
}

}  // namespace

StageDescriptor smoothing_stage(const std::vector<Pathway>& pathways) {
  const auto smooth = [pathways](devices::Queue& queue, Batch& batch) {
    const kernels::KernelTable& table = kernels::kernels_for(queue.device());
    const auto smooth_into = [&](PlaneSlot<float> slot, Planes<const float> planes) {
      const devices::PlaneBatch<float> grids(queue.device().memory(),
                                             kernels::summary_grid(planes.size), 2 * batch.size());
      batch.set_planes(slot, grids);
      table.smooth_planes(queue, planes, grids.view());
      return grids.view();
    };
    for (const Pathway each : pathways) {
      smooth_into(grids_slot(each), batch.planes(device_map_slot(each)));
    }
    const devices::PlaneBatch<float> contrasts(queue.device().memory(), {1, 1}, batch.size());
    batch.set_planes(kContrast, contrasts);
    const Planes<const float> luma = batch.planes(kLuma);
    table.measure_contrast(queue, luma, smooth_into(kLumaGrids, luma), contrasts.data());
  };
  StageDescriptor stage{.name = "smooth",
                        .reads = {kLuma},
                        .writes = {kLumaGrids, kContrast},
                        .extent = StageDescriptor::Extent::analysis,
                        .affinity = StageDescriptor::Affinity::home,
                        .make = stage_function(&queue_of, smooth)};
  for (const Pathway pathway : pathways) {
    stage.reads.push_back(device_map_slot(pathway));
    stage.writes.push_back(grids_slot(pathway));
  }
  return stage;
}

StageDescriptor summary_stage(const std::vector<Pathway>& pathways) {
  const auto summarize = [pathways](Batch& batch) {
    for (int index = 0; index < batch.size(); ++index) {
      FrameContext& frame = batch[index];
      frame.set(kCut, batch.planes(kCutFlags).data[index] != 0);
      for (const Pathway pathway : pathways) {
        const Planes<const float> grids = batch.planes(grids_slot(pathway)).slice(2 * index, 2);
        models::MapSummary summary = models::summarize_grids(grids, frame.size);
        summary.visibility = models::visibility(batch.planes(kContrast).data[index]);
        frame.set(summary_slot(pathway), std::move(summary));
      }
    }
  };
  StageDescriptor stage{.name = "regions",
                        .reads = {kContrast, kCutFlags},
                        .writes = {kCut},
                        .extent = StageDescriptor::Extent::analysis,
                        .make = stage_function(summarize)};
  for (const Pathway pathway : pathways) {
    stage.reads.push_back(grids_slot(pathway));
    stage.writes.push_back(summary_slot(pathway));
  }
  return stage;
}

// A copy, so that a frame that waits for its turn holds no whole batch.
StageDescriptor map_stage(Pathway pathway) {
  const auto copy = [pathway](Batch& batch) {
    const Planes<const float> maps = batch.planes(device_map_slot(pathway));
    kernels::cpu::for_each_index(batch.size(), maps.size.area() / 4 + 1, [&](int index) {
      auto map = std::make_shared<models::Grid>(maps.size);
      std::copy_n(maps[index].data, maps.size.area(), map->cells.data());
      batch[index].set(kMap, std::move(map));
    });
  };
  return {.name = "map",
          .reads = {device_map_slot(pathway)},
          .writes = {kMap},
          .extent = StageDescriptor::Extent::analysis,
          .output_bytes = [](const auto& format) { return sizeof(float) * format.analysis.area(); },
          .make = stage_function(copy)};
}

}  // namespace pulvinar::stream
