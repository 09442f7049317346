#include "api/session.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "api/access.h"
#include "core/error.h"

namespace pulvinar::api {
namespace {

constexpr double kLatestTime = 1e12;  // A double still tells milliseconds apart.
constexpr int kMostDropped = 1000;    // No motion can be followed over more.

void check_timing_and_shape(const Frame& frame) {
  if (frame.time && !(std::abs(*frame.time) <= kLatestTime)) {
    throw UsageError("the frame's time must be a number of seconds, up to 1e12");
  }
  if (frame.dropped_before < 0) throw UsageError("the number of dropped frames cannot be negative");
  check_pixel_aspect(frame);
}

}  // namespace

Session::Session(std::shared_ptr<SharedRig> shared, options::Settings settings, int stream)
    : shared_(std::move(shared)),
      settings_(std::move(settings)),
      placement_(stream::choose_placement({}, settings_, rig().working_units())),
      stream_(stream) {
  // A copy, since others share the rig, and are not to learn what this one does.
  if (const auto& as_read = rig().needs().recogniser) {
    recogniser_ = std::make_shared<models::UpdatableRecogniser>(as_read->current());
  }
}

void Session::push(const Frame& frame) {
  const Surface surface(frame);
  check_timing_and_shape(frame);
  const Size analysis = models::analysis_size(settings_.size, frame.size, frame.pixel_aspect);
  try {
    const bool first =
        !take_ || take_->kind() != surface.kind() || take_->analysis_size() != analysis;
    if (first) {
      take_ = std::make_shared<Take>(shared_, settings_, placement_, surface.kind(), analysis,
                                     recogniser_);
      depth_ = take_->depth();
      clock_.restart();
    }
    const FrameClock::Times times = clock_.next(frame.time);
    take_->push(surface, frame.pixel_aspect, times.steady,
                std::min(frame.dropped_before, kMostDropped));
    pending_.push_back({take_, times.stated, first});
  } catch (const UsageError&) {
    throw;
  } catch (...) {
    rig().retire_broken_units();
    reset();
    throw;
  }
}

// An analyser that has failed fails all that follows, so the take is over.
Take::Findings Session::findings_of(const std::shared_ptr<Take>& take) {
  try {
    return take->pop();
  } catch (...) {
    take->rig().retire_broken_units();
    if (take == take_) reset();
    throw;
  }
}

std::optional<Result> Session::pop() {
  if (pending_.empty()) return std::nullopt;
  const Pending oldest = std::move(pending_.front());
  pending_.pop_front();
  if (oldest.first) earlier_ids_ = last_id_;
  Take::Findings found = findings_of(oldest.take);
  for (models::Region& region : found.regions) {
    region.id += earlier_ids_;
    last_id_ = std::max(last_id_, region.id);
  }

  const Surface::Kind& kind = oldest.take->kind();
  return Access::make<Result>(
      {.record = {.stream = stream_,
                  .frame = frames_++,
                  .time = oldest.time,
                  .size = kind.format.size,
                  .cut = found.analysis.cut,
                  .peak = found.peak,
                  .regions = std::move(found.regions),
                  .stages = found.stages ? std::optional(found.stages->json) : std::nullopt},
       .map = std::move(found.analysis.map),
       .heat = std::move(found.heat),
       .layers = found.stages ? std::move(found.stages->layers) : models::Layers{},
       .layers_format = kind.format,
       .cuda_device = kind.device ? std::optional(kind.device->ordinal) : std::nullopt,
       .cuda_map = kind.device ? found.analysis.resident_map : nullptr});
}

void Session::draw(const Result& result, const Frame& frame, const Canvas& canvas) {
  const Surface source(frame);
  const Surface target(frame, canvas);
  const auto& found = Access::state_of(result);
  if (!found.heat) throw UsageError("a Pipeline's result cannot be drawn; set its option 'output'");
  if (found.record.size != frame.size) throw UsageError("the result is of a frame of another size");

  const Surface::Kind& kind = source.kind();
  const int gpu = kind.device ? kind.device->ordinal : -1;
  if (!found.layers.is_empty() &&
      (found.layers_format != kind.format || found.cuda_device.value_or(-1) != gpu)) {
    throw UsageError(
        "what stages have found is drawn only on a frame of the same format and device");
  }
  if (!studio_ || studio_->kind() != kind) {
    const stream::Unit& holder =
        kind.device ? *shared_->units_for(kind.device).front() : rig().unit_of(nullptr);
    studio_.emplace(holder.device, kind);
  }
  studio_->draw({settings_.view, static_cast<float>(settings_.opacity)}, *found.heat,
                found.record.regions, found.layers, source, target);
}

// A rig that serves the panel serves the other views too, so there is no way back.
void Session::set_view(models::View view, double opacity) {
  options::Settings changed = settings_;
  changed.view = view;
  changed.opacity = opacity;
  if (view == models::View::panel && !rig().needs().all_pathways) {
    shared_ = SharedRig::open(changed);
    reset();
  }
  settings_ = std::move(changed);
}

void Session::discard() {
  pending_.clear();
  reset();
}

}  // namespace pulvinar::api
