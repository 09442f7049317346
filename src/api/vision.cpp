#include "pulvinar/vision.h"

#include <list>

#include "api/result_state.h"
#include "api/vision_device.h"
#include "core/error.h"
#include "devices/context_keeper.h"
#include "devices/discovery.h"
#include "operators/chirps.h"
#include "operators/filter.h"
#include "operators/filter_text.h"
#include "operators/lines.h"
#include "operators/stereo.h"
#include "operators/stitcher.h"

namespace pulvinar {
namespace {

using operators::DeviceContext;
using operators::Pictures;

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

/// The device for a call's frames. `all` starts with the one for frames of the host.
api::VisionDevice& device_for(std::list<api::VisionDevice>& all, std::span<const Frame> frames) {
  for (const Frame& frame : frames) {
    const auto gpu = api::Surface(frame).kind().device;
    if (!gpu) continue;
    const auto found = std::ranges::find(all, *gpu, &api::VisionDevice::id);
    return found != all.end() ? *found : all.emplace_back(devices::open_device(*gpu));
  }
  return all.front();
}

}  // namespace

struct [[gnu::visibility("hidden")]] Vision::State {
  /// Returns `work(context, pictures)`, with the frames on the device that works on them.
  template <class Work>
  auto run(std::span<const Frame> frames, const Work& work) {
    const devices::ContextKeeper keeper;
    api::VisionDevice& device = device_for(devices, frames);
    return device.process(frames, [&](DeviceContext& context, auto buffers) {
      device.prepare_for(context, frames.empty() ? std::nullopt : std::optional(frames[0].size));
      std::vector<Picture> pictures;
      for (const devices::PictureBuffer& buffer : buffers) pictures.push_back(buffer.picture);
      return work(context, Pictures(pictures));
    });
  }

  std::list<api::VisionDevice> devices;
};

Vision::Vision(const Options& options) : state_(std::make_unique<State>()) {
  const devices::ContextKeeper keeper;
  state_->devices.emplace_back(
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
  if (operators::blurs_objects(chain)) {
    throw UsageError("blur-objects needs a detector; use it in the option 'stages', with 'detect'");
  }
  const operators::FilterChain filters(chain);
  const models::Grid* heat = nullptr;
  if (saliency != nullptr && api::Access::state_of(*saliency).heat) {
    const api::Heat& found = *api::Access::state_of(*saliency).heat;
    heat = &found.panel[found.chosen];
  }
  if (filters.reads_heat() && heat == nullptr) {
    throw UsageError("the filters read the saliency; give a Processor's result for the frame");
  }
  const devices::ContextKeeper keeper;
  api::VisionDevice& device = device_for(state_->devices, {&frame, 1});
  const api::Surface source(frame);
  const api::Surface target(frame, canvas);
  const auto apply = [&](DeviceContext& context, Pictures pictures) {
    const auto filtered = devices::allocate_picture(context.memory(), pictures[0].format);
    filters.apply(context, pictures[0], heat, filtered.picture);
    return source.kind().device ? filtered : context.download(filtered);
  };
  device.write(state_->run({&frame, 1}, apply), source, target);
}

Image Vision::edges(const Frame& frame, const Parameters& parameters) {
  const operators::EdgeSettings settings(
      values_of("edges", operators::kEdgeParameters, parameters));
  return state_->run({&frame, 1}, [&](DeviceContext& context, Pictures pictures) {
    const auto masks = operators::find_edges(context, pictures, settings).masks;
    return Image{shared_values(context.download(masks)), frame.size, PixelFormat::gray8};
  });
}

std::vector<Line> Vision::lines(const Frame& frame, const Parameters& parameters) {
  const operators::LineSettings settings(
      values_of("lines", operators::kLineParameters, parameters));
  return state_->run({&frame, 1}, [&](DeviceContext& context, Pictures pictures) {
    return operators::find_lines(context, pictures, settings)[0];
  });
}

std::vector<Feature> Vision::features(const Frame& frame, const Parameters& parameters) {
  const operators::FeatureSettings settings(
      values_of("features", operators::kFeatureParameters, parameters));
  return state_->run({&frame, 1}, [&](DeviceContext& context, Pictures pictures) {
    return operators::list_features(context, pictures[0], settings);
  });
}

std::vector<Match> Vision::match(const Frame& first, const Frame& second,
                                 const Parameters& parameters) {
  const operators::FeatureSettings settings(
      values_of("match", operators::kFeatureParameters, parameters));
  return state_->run(std::array{first, second}, [&](DeviceContext& context, Pictures pair) {
    return operators::list_matches(context, pair[0], pair[1], settings);
  });
}

Registration Vision::register_frames(const Frame& first, const Frame& second,
                                     const Parameters& parameters) {
  const operators::RegistrationSettings settings(
      values_of("register", operators::kRegistrationParameters, parameters));
  return state_->run(std::array{first, second}, [&](DeviceContext& context, Pictures pair) {
    return operators::register_pictures(context, pair[0], pair[1], settings);
  });
}

// The frames are imported one by one, since the stitcher keeps only some.
Image Vision::stitch(const std::vector<Frame>& frames, const Parameters& parameters) {
  const operators::RegistrationSettings settings(
      values_of("stitch", operators::kRegistrationParameters, parameters));
  const devices::ContextKeeper keeper;
  api::VisionDevice& device = device_for(state_->devices, frames);
  operators::Stitcher stitcher(settings);
  for (const Frame& frame : frames) {
    device.process({&frame, 1}, [&](DeviceContext& context, auto pictures) {
      stitcher.add(context, pictures[0]);
      return true;
    });
  }
  const auto panorama = device.process({}, [&](DeviceContext& context, auto /*none*/) {
    const devices::PictureBuffer whole = stitcher.finish(context).picture;
    device.prepare_for(context, whole.picture.format.size);
    return context.download(whole);
  });
  const Picture& picture = panorama.picture;
  return {shared_values(device.to_rgb(picture)), picture.format.size, PixelFormat::rgb};
}

Map Vision::stereo(const Frame& left, const Frame& right, const Parameters& parameters) {
  const operators::StereoSettings settings(
      values_of("stereo", operators::kStereoParameters, parameters));
  if (left.size != right.size) throw UsageError("the two views differ in size");
  return state_->run(std::array{left, right}, [&](DeviceContext& context, Pictures pair) {
    const auto disparities =
        operators::find_disparities(context, pair.first(1), pair.last(1), settings);
    return Map{shared_values(context.download(disparities)), left.size};
  });
}

std::vector<Chirp> Vision::chirplet(const float* samples, std::size_t count, double rate,
                                    const Parameters& parameters) {
  const operators::ChirpSettings settings(
      values_of("chirplet", operators::kChirpParameters, parameters));
  if (samples == nullptr) throw UsageError("the signal has no samples");
  return state_->run({}, [&](DeviceContext& context, Pictures /*none*/) {
    return operators::find_chirps(context, {{samples, count}, rate}, settings);
  });
}

}  // namespace pulvinar
