#include "models/encode/quantiser_map.h"
#include "stream/stages/stages.h"

namespace pulvinar::stream {

StageDescriptor quantiser_stage(Pathway pathway, double strength) {
  const auto update = [pathway](FrameContext& frame, models::QuantiserMap& map) {
    frame.set(kQuantiserOffsets,
              map.update(frame.get(summary_slot(pathway)).smooth, frame.time(), frame.get(kCut)));
  };
  const auto start = [strength](const StreamFormat& /*format*/) {
    return std::make_shared<models::QuantiserMap>(static_cast<float>(strength));
  };
  return {.name = "quantiser",
          .reads = {summary_slot(pathway), kCut},
          .writes = {kQuantiserOffsets},
          .ordered = true,
          .make_state = start,
          .make = frame_function<models::QuantiserMap>(update)};
}

}  // namespace pulvinar::stream
