#include <algorithm>

#include "kernels/cpu/parallel.h"
#include "models/regions/visibility.h"
#include "stream/stages/stages.h"

namespace pulvinar::stream {

StageDescriptor summary_stage(const std::vector<Pathway>& pathways) {
  const auto summarize = [pathways](Batch& batch) {
    const Planes<const float> luma = batch.planes(kLuma);
    kernels::cpu::for_each_index(batch.size(), 2 * luma.size.area(), [&](int index) {
      FrameContext& frame = batch[index];
      frame.set(kCut, batch.planes(kCutFlags).data[index] != 0);
      const float visibility = models::visibility(luma[index]);
      for (const Pathway pathway : pathways) {
        models::MapSummary summary =
            models::summarize_map(batch.planes(device_map_slot(pathway))[index], frame.size);
        summary.visibility = visibility;
        frame.set(summary_slot(pathway), std::move(summary));
      }
    });
  };
  StageDescriptor stage{.name = "regions",
                        .reads = {kLuma, kCutFlags},
                        .writes = {kCut},
                        .extent = StageDescriptor::Extent::analysis,
                        .make = stage_function(summarize)};
  for (const Pathway pathway : pathways) {
    stage.reads.push_back(device_map_slot(pathway));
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
