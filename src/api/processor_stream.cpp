#include "api/processor_stream.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/error.h"
#include "stream/jobs/device_choice.h"
#include "stream/sources/pushed_stream.h"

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

struct ProcessorStream::Sequence {
  Sequence(const Surface::Kind& of, std::shared_ptr<const stream::Preset> own,
           stream::Engine& engine, stream::Graph graph, int number, Size analysis,
           const stream::DeviceList& devices, bool spread)
      : kind(of),
        preset(std::move(own)),
        stream(engine, std::make_shared<stream::Schedule>(std::move(graph)), number,
               {kind.format, analysis}, devices, kind.device.has_value(), spread),
        importer(stream.feed().queue(), kind) {}

  Surface::Kind kind;
  std::shared_ptr<const stream::Preset> preset;
  stream::PushedStream stream;
  Importer importer;
};

ProcessorStream::ProcessorStream(std::shared_ptr<SharedEngine> shared, const Options& options,
                                 int stream)
    : shared_(std::move(shared)),
      options_(options),
      stream_(stream),
      placement_(stream::choose_placement({}, settings(), devices().working())),
      models_(stream::load_models(settings())),
      recogniser_(models_.updatable_recogniser()),
      preset_(make_preset()) {}

const options::Settings& ProcessorStream::settings() const {
  return Access::state_of(options_).settings;
}

std::shared_ptr<const stream::Preset> ProcessorStream::make_preset() const {
  const stream::PresetInputs inputs{.gaze = models_.gaze,
                                    .recogniser = recogniser_,
                                    .detector = models_.detector,
                                    .operators = Access::state_of(options_).operators,
                                    .all_pathways = settings().view == models::View::panel,
                                    .earlier_ids = last_id_};
  return std::make_shared<stream::Preset>(shared_->presets.build(settings(), inputs));
}

// Pixels on a GPU are analysed there alone, so that their map ends up there too.
void ProcessorStream::start_sequence(const Surface::Kind& kind, Size analysis) {
  stream::DeviceList devices = shared_->devices_for(kind.device);
  if (recogniser_ && !kind.device) {
    std::erase(devices, stream::spare_for_recognition(devices, settings(), placement_));
  }
  const stream::Preset& preset = *preset_;
  const auto& own = Access::state_of(options_);
  stream::Slots reads = preset.record.reads();
  reads.push_back(stream::kMap);
  for (const models::Pathway pathway : preset.shown) reads.push_back(stream::heat_slot(pathway));
  if (preset.has_layers) reads.push_back(stream::kLayers);
  if (kind.device) reads.push_back(stream::device_map_slot(settings().pathway));
  if (own.pixels) reads.push_back(*own.pixels);

  stream::Graph graph{.stages = preset.stages,
                      .sinks = {{.name = "caller", .reads = reads, .open = nullptr}},
                      .lockstep = recogniser_ && own.operators.empty()};
  const bool spread = placement_ == options::Placement::pathways && !kind.device;
  sequence_ = std::make_shared<Sequence>(kind, preset_, shared_->engine, std::move(graph), stream_,
                                         analysis, devices, spread);
  depth_ = sequence_->stream.feed().depth();
  clock_.restart();
}

void ProcessorStream::push(const Frame& frame) {
  const Surface surface(frame);
  check_timing_and_shape(frame);
  const Size analysis = models::analysis_size(settings().size, frame.size, frame.pixel_aspect);
  try {
    if (!sequence_ || sequence_->kind != surface.kind() ||
        sequence_->stream.format().analysis != analysis) {
      start_sequence(surface.kind(), analysis);
    }
    const FrameClock::Times times = clock_.next(frame.time);
    sequence_->stream.push(
        sequence_->importer.picture_of(surface), frame.pixel_aspect,
        {times.steady, times.stated, std::min(frame.dropped_before, kMostDropped)});
    pending_.push_back(sequence_);
  } catch (const UsageError&) {
    throw;
  } catch (...) {
    devices().retire_broken();
    reset();
    throw;
  }
}

std::optional<Result> ProcessorStream::pop() {
  if (pending_.empty()) return std::nullopt;
  const std::shared_ptr<Sequence> oldest = std::move(pending_.front());
  pending_.pop_front();
  try {
    return result_of(*oldest->stream.pop(frames_), *oldest);
  } catch (...) {  // All that follows in its sequence fails too.
    devices().retire_broken();
    if (oldest == sequence_) reset();
    throw;
  }
}

Result ProcessorStream::result_of(const stream::FrameContext& frame, const Sequence& sequence) {
  const stream::Preset& preset = *sequence.preset;
  auto state =
      result_state(preset.record.record_of(frame), frame, Access::state_of(options_).pixels);
  for (const models::Region& region : state.record.regions) {
    *last_id_ = std::max(*last_id_, region.id);
  }
  if (const auto& objects = state.record.objects; objects && !objects->empty()) {
    *last_id_ = std::max(*last_id_, objects->back().id);
  }
  ++frames_;

  Heat& heat = state.heat.emplace();
  heat.chosen = Heat::place_of(settings().pathway);
  for (const models::Pathway pathway : preset.shown) {
    heat.panel[Heat::place_of(pathway)] = frame.get(stream::heat_slot(pathway));
  }
  if (preset.has_layers) state.layers = frame.get(stream::kLayers);
  state.layers_format = sequence.kind.format;
  if (sequence.kind.device) {
    const auto& map = frame.get(stream::device_map_slot(settings().pathway)).pixels;
    state.cuda_device = sequence.kind.device->ordinal;
    state.cuda_map = {map.buffer(), map.data()};
  }
  return Access::make<Result>(std::move(state));
}

void ProcessorStream::draw(const Result& result, const Frame& frame, const Canvas& canvas) {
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
  if (!renderer_ || renderer_->kind() != kind) renderer_.emplace(holder_of(kind).device, kind);
  renderer_->draw({settings().view, static_cast<float>(settings().opacity)}, *found.heat,
                  found.record, found.layers, source, target);
}

std::vector<Label> ProcessorStream::recognize(const Frame& frame, std::span<const Rect> boxes) {
  const Surface surface(frame);
  check_pixel_aspect(frame);
  const Surface::Kind& kind = surface.kind();
  if (!labeller_ || labeller_->kind() != kind) {
    labeller_.emplace(holder_of(kind).device, kind,
                      shared_->presets.classifier(settings().recognition_device));
  }
  return labeller_->label(recogniser_->current(), surface, frame.pixel_aspect, boxes);
}

const stream::LogicalDevice& ProcessorStream::holder_of(const Surface::Kind& kind) const {
  return kind.device ? *shared_->devices_for(kind.device).front() : devices().host();
}

// The panel's preset serves the other views too, so it is kept when the view changes again.
void ProcessorStream::set_options(const Options& options) {
  options_ = options;
  if (settings().view != models::View::panel || preset_->shown.size() > 1) return;
  preset_ = make_preset();
  reset();
}

void ProcessorStream::discard() {
  pending_.clear();
  reset();
}

}  // namespace pulvinar::api
