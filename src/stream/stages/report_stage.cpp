#include "stream/stages/stages.h"

namespace pulvinar::stream {

// On the workers, since a thousand corners a frame are more than one thread can write at full rate.
StageDescriptor report_stage(const Operator& source, JsonSlot json) {
  const auto write = [json, report = source.report](Batch& batch) {
    constexpr std::ptrdiff_t kPixelsOfEqualCost = 50'000;
    kernels::cpu::for_each_index(batch.size(), kPixelsOfEqualCost, [&](int index) {
      std::string text;
      JsonWriter writer(text);
      report(batch[index], writer);
      batch[index].set(json, std::move(text));
    });
  };
  return {.name = "report",
          .variant = source.stages.front().variant,
          .reads = source.reported,
          .writes = {json},
          .mixes_streams = false,
          .loads_host = true,
          .make = stage_function(write)};
}

}  // namespace pulvinar::stream
