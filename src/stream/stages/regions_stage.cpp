#include <fmt/core.h>

#include <optional>

#include "models/events/masks.h"
#include "models/regions/region_tracker.h"
#include "models/view/display_gain.h"
#include "stream/stages/stages.h"

namespace pulvinar::stream {
namespace {

struct RegionState {
  std::vector<models::DisplayGain> gains;  ///< One for each pathway that is shown.
  models::RegionTracker tracker;
  std::int64_t earlier_ids;
  std::vector<models::Shape> polygons;
  std::optional<models::Masks> masks{};
};

}  // namespace

StageDescriptor regions_stage(const std::vector<Pathway>& shown, Pathway tracked,
                              RegionSlot regions, std::shared_ptr<const std::int64_t> earlier_ids,
                              const std::vector<models::Shape>& masks) {
  const auto track = [=](FrameContext& frame, RegionState& state) {
    const bool cut = frame.get(kCut);
    for (auto gain = state.gains.begin(); const Pathway pathway : shown) {
      models::Grid heat = (gain++)->update(frame.get(summary_slot(pathway)), frame.time(), cut);
      if (!state.masks) state.masks.emplace(state.polygons, heat.size);
      state.masks->apply(heat);
      frame.set(heat_slot(pathway), std::move(heat));
    }
    auto found = state.tracker.update(frame.get(heat_slot(tracked)), frame.time(), cut);
    for (models::Region& region : found) region.id += state.earlier_ids;
    frame.set(regions, std::move(found));
  };
  const auto start = [shown, masks, ids = std::move(earlier_ids)](const StreamFormat& format) {
    return std::make_shared<RegionState>(
        RegionState{std::vector<models::DisplayGain>(shown.begin(), shown.end()),
                    models::RegionTracker(format.picture.size), ids ? *ids : 0, masks});
  };
  StageDescriptor stage{.name = "track",
                        .variant = fmt::format("{}", static_cast<int>(tracked)),
                        .reads = {kCut},
                        .writes = {regions},
                        .ordered = true,
                        .make_state = start,
                        .make = frame_function<RegionState>(track)};
  for (const Pathway pathway : shown) {
    stage.reads.push_back(summary_slot(pathway));
    stage.writes.push_back(heat_slot(pathway));
  }
  return stage;
}

}  // namespace pulvinar::stream
