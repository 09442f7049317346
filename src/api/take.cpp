#include "api/take.h"

#include <limits>
#include <utility>

namespace pulvinar::api {
namespace {

std::size_t place_in_panel(models::Pathway pathway) {
  if (pathway == models::Pathway::static_only) return 0;
  return pathway == models::Pathway::dynamic_only ? 1 : 2;
}

}  // namespace

Take::Take(std::shared_ptr<SharedRig> shared, const options::Settings& settings,
           options::Placement placement, const Surface::Kind& kind, Size analysis,
           const std::shared_ptr<models::UpdatableRecogniser>& recogniser)
    : shared_(std::move(shared)),
      kind_(kind),
      analyser_(rig().analyser(choose_site(settings, placement, analysis), analysis)),
      holder_(kind.device ? analyser_->site().home() : rig().unit_of(nullptr)),
      scaler_(holder_, analyser_->site(), rig().needs(), kind.format, analysis),
      importer_(scaler_.queue(), kind),
      attention_(rig().needs(), kind.format.size),
      // The thread that pushes may be the one that pops, so it can never wait for that.
      feed_(analyser_, {.analysing = depth(), .held = std::numeric_limits<int>::max()}) {
  if (recogniser) labeller_.emplace(rig(), recogniser, stream::Labeller::Pace::exact);
  if (!settings.stages.empty()) crew_.emplace(rig(), settings.stages, analyser_->site().home());
}

// Pixels on a GPU are analysed there alone, so that their map ends up there too.
stream::Site Take::choose_site(const options::Settings& settings, options::Placement placement,
                               Size analysis) {
  constexpr double kUsualRate = 30;
  stream::Units units = shared_->units_for(kind_.device);
  if (rig().needs().recogniser && !kind_.device) {
    stream::spare_for_recognition(units, settings, placement);
  }
  if (placement == options::Placement::pathways && !kind_.device) {
    return stream::spread_pathways(units, settings, rig().needs());
  }
  share_.emplace(rig().balancer(), units);
  share_->settle(stream::stream_demand(kind_.format.size, analysis, kUsualRate), true);
  return stream::Site::on(share_->unit());
}

void Take::push(const Surface& surface, Ratio pixel_aspect, double time, int dropped_before) {
  stream::Item item;
  item.frame.time = time;
  item.frame.buffer.picture = importer_.picture_of(surface);
  devices::PictureBuffer kept{{kind_.format, {}, {}, {}}, nullptr};
  if (labeller_ || crew_) {  // They work only when the caller has its pixels back.
    kept = devices::allocate_picture(holder_.device->memory(), kind_.format);
    devices::copy_picture(scaler_.queue(), kept.picture, item.frame.buffer.picture);
    item.frame.device = holder_.device.get();
  }
  scaler_.scale(item);
  item.frame.buffer = std::move(kept);
  feed_.push(std::move(item), {}, dropped_before + 1);
  pixel_aspects_.push_back(pixel_aspect);
}

Take::Findings Take::pop() {
  const Ratio pixel_aspect = pixel_aspects_.front();
  pixel_aspects_.pop_front();
  stream::Item item = feed_.take({}).value();
  attention_.update(item.analysis, item.frame.time);
  if (labeller_) {
    labeller_->label(item.frame, pixel_aspect, item.analysis.cut, attention_.regions_to_label());
  }

  const stream::Needs& needs = rig().needs();
  Heat heat{.panel = {}, .chosen = place_in_panel(needs.pathway)};
  for (std::size_t index = 0; const models::Pathway shown : needs.shown()) {
    heat.panel[place_in_panel(shown)] = attention_.heat()[index++];
  }
  const Point peak = item.analysis.summaries[needs.pathway].peak;
  std::optional<stream::Crew::Findings> stages;
  if (crew_) stages = crew_->run(item.frame, attention_.tracked_heat(), item.analysis.cut, true);
  return {std::move(item.analysis), peak, attention_.regions(), std::move(heat), std::move(stages)};
}

}  // namespace pulvinar::api
