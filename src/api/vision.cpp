#include "pulvinar/vision.h"

#include <list>

#include "api/access.h"
#include "api/lab.h"
#include "core/error.h"
#include "devices/context_keeper.h"
#include "devices/discovery.h"
#include "operators/chirps.h"
#include "operators/filter.h"
#include "operators/lines.h"
#include "operators/stereo.h"
#include "operators/stitcher.h"

namespace pulvinar {
namespace {

ParameterValues values_of(std::string_view name, std::span<const Parameter> known,
                          const Vision::Parameters& parameters) {
  ParameterText given;
  for (const auto& [key, value] : parameters) given[key] = value;
  return ParameterValues(name, known, given);
}

template <class T>
std::shared_ptr<const T> shared_values(std::vector<T> values) {
  const auto owner = std::make_shared<const std::vector<T>>(std::move(values));
  return {owner, owner->data()};
}

/// One call's frames, on the device that works on them.
struct Visit {
  const devices::ContextKeeper keeper;
  api::Lab& lab;
  operators::DeviceContext& context = lab.context();
  std::vector<devices::PictureBuffer> buffers;

  /// `labs` starts with the one for frames of the host.
  Visit(std::list<api::Lab>& labs, std::span<const Frame> frames) : lab(lab_for(labs, frames)) {
    lab.prepare_for(frames.empty() ? Size{} : frames[0].size);
    for (const Frame& frame : frames) buffers.push_back(lab.bring(api::Surface(frame)));
  }

  const Picture& operator[](std::size_t index) const { return buffers[index].picture; }

  static api::Lab& lab_for(std::list<api::Lab>& labs, std::span<const Frame> frames) {
    for (const Frame& frame : frames) {
      const auto gpu = api::Surface(frame).kind().device;
      if (!gpu) continue;
      const auto found = std::ranges::find(labs, *gpu, &api::Lab::id);
      return found != labs.end() ? *found : labs.emplace_back(devices::open_device(*gpu));
    }
    return labs.front();
  }
};

}  // namespace

struct [[gnu::visibility("hidden")]] Vision::State {
  std::list<api::Lab> labs;
};

Vision::Vision(const Options& options) : state_(std::make_unique<State>()) {
  const devices::ContextKeeper keeper;
  state_->labs.emplace_back(
      devices::open_devices(api::Access::state_of(options).settings.devices).devices[0]);
}

Vision::Vision(Vision&&) noexcept = default;

Vision& Vision::operator=(Vision&& other) noexcept {
  const devices::ContextKeeper keeper;
  state_ = std::move(other.state_);
  return *this;
}

Vision::~Vision() {
  const devices::ContextKeeper keeper;
  state_.reset();
}

void Vision::filter(const Frame& frame, const Canvas& canvas, std::string_view chain,
                    const Result* saliency) {
  const operators::FilterChain filters(chain);
  const models::Grid* heat = nullptr;
  if (saliency != nullptr && api::Access::state_of(*saliency).heat) {
    const api::Heat& found = *api::Access::state_of(*saliency).heat;
    heat = &found.panel[found.chosen];
  }
  if (filters.reads_heat() && heat == nullptr) {
    throw UsageError("the filters read the saliency; give a Processor's result for the frame");
  }
  const Visit visit(state_->labs, {&frame, 1});
  const api::Surface target(frame, canvas);
  const auto filtered = devices::allocate_picture(visit.context.memory(), visit[0].format);
  filters.apply(visit.context, visit[0], heat, filtered.picture);
  visit.lab.hand_back(filtered, api::Surface(frame), target);
}

Image Vision::edges(const Frame& frame, const Parameters& parameters) {
  const operators::EdgeSettings settings(
      values_of("edges", operators::kEdgeParameters, parameters));
  const Visit visit(state_->labs, {&frame, 1});
  const auto masks = operators::find_edges(visit.context, {&visit[0], 1}, settings).masks;
  return {shared_values(visit.context.download(masks)), frame.size, PixelFormat::gray8};
}

std::vector<Line> Vision::lines(const Frame& frame, const Parameters& parameters) {
  const operators::LineSettings settings(
      values_of("lines", operators::kLineParameters, parameters));
  const Visit visit(state_->labs, {&frame, 1});
  return operators::find_lines(visit.context, {&visit[0], 1}, settings)[0];
}

std::vector<Feature> Vision::features(const Frame& frame, const Parameters& parameters) {
  const operators::FeatureSettings settings(
      values_of("features", operators::kFeatureParameters, parameters));
  const Visit visit(state_->labs, {&frame, 1});
  return operators::list_features(visit.context, visit[0], settings);
}

std::vector<Match> Vision::match(const Frame& first, const Frame& second,
                                 const Parameters& parameters) {
  const operators::FeatureSettings settings(
      values_of("match", operators::kFeatureParameters, parameters));
  const Visit visit(state_->labs, std::array{first, second});
  return operators::list_matches(visit.context, visit[0], visit[1], settings);
}

Registration Vision::register_frames(const Frame& first, const Frame& second,
                                     const Parameters& parameters) {
  const operators::RegistrationSettings settings(
      values_of("register", operators::kRegistrationParameters, parameters));
  const Visit visit(state_->labs, std::array{first, second});
  return operators::register_pictures(visit.context, visit[0], visit[1], settings);
}

Image Vision::stitch(const std::vector<Frame>& frames, const Parameters& parameters) {
  const operators::RegistrationSettings settings(
      values_of("stitch", operators::kRegistrationParameters, parameters));
  const devices::ContextKeeper keeper;
  api::Lab& lab = Visit::lab_for(state_->labs, frames);
  operators::Stitcher stitcher(lab.context(), settings);
  for (const Frame& frame : frames) stitcher.add(lab.bring(api::Surface(frame)));
  const devices::PictureBuffer panorama = stitcher.finish().picture;
  lab.prepare_for(panorama.picture.format.size);
  return {shared_values(lab.to_rgb(panorama)), panorama.picture.format.size, PixelFormat::rgb};
}

Map Vision::stereo(const Frame& left, const Frame& right, const Parameters& parameters) {
  const operators::StereoSettings settings(
      values_of("stereo", operators::kStereoParameters, parameters));
  if (left.size != right.size) throw UsageError("the two views differ in size");
  const Visit visit(state_->labs, std::array{left, right});
  const auto disparities =
      operators::find_disparities(visit.context, {&visit[0], 1}, {&visit[1], 1}, settings);
  return {shared_values(visit.context.download(disparities)), left.size};
}

std::vector<Chirp> Vision::chirplet(const float* samples, std::size_t count, double rate,
                                    const Parameters& parameters) {
  const operators::ChirpSettings settings(
      values_of("chirplet", operators::kChirpParameters, parameters));
  if (samples == nullptr) throw UsageError("the signal has no samples");
  const Visit visit(state_->labs, {});
  visit.context.tidy();  // Signals seldom have one length.
  return operators::find_chirps(visit.context, {{samples, count}, rate}, settings);
}

}  // namespace pulvinar
