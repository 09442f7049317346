#include "pulvinar/vision.h"

#include <list>

#include "api/result_state.h"
#include "api/vision_device.h"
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

/// The device for a call's frames. `all` starts with the one for frames of the host.
api::VisionDevice& device_for(std::list<api::VisionDevice>& all, std::span<const Frame> frames) {
  for (const Frame& frame : frames) {
    const auto gpu = api::Surface(frame).kind().device;
    if (!gpu) continue;
    const auto found = std::ranges::find(all, *gpu, [](auto& each) { return each.device().id(); });
    return found != all.end() ? *found : all.emplace_back(devices::open_device(*gpu));
  }
  return all.front();
}

}  // namespace

struct [[gnu::visibility("hidden")]] Vision::State {
  /// Returns `work(device, pictures)`, with the frames on the device that works on them.
  template <class Work>
  auto run(std::span<const Frame> frames, const Work& work) {
    const devices::ContextKeeper keeper;
    api::VisionDevice& device = device_for(devices, frames);
    device.prepare_for(frames.empty() ? Size{} : frames[0].size);
    std::vector<devices::PictureBuffer> buffers;
    std::vector<Picture> pictures;
    for (const Frame& frame : frames) {
      pictures.push_back(buffers.emplace_back(device.import(api::Surface(frame))).picture);
    }
    return device.run([&] { return work(device, operators::Pictures(pictures)); });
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
  const operators::FilterChain filters(chain);
  const models::Grid* heat = nullptr;
  if (saliency != nullptr && api::Access::state_of(*saliency).heat) {
    const api::Heat& found = *api::Access::state_of(*saliency).heat;
    heat = &found.panel[found.chosen];
  }
  if (filters.reads_heat() && heat == nullptr) {
    throw UsageError("the filters read the saliency; give a Processor's result for the frame");
  }
  state_->run({&frame, 1}, [&](api::VisionDevice& device, operators::Pictures pictures) {
    const api::Surface target(frame, canvas);
    const auto filtered = devices::allocate_picture(device.context().memory(), pictures[0].format);
    filters.apply(device.context(), pictures[0], heat, filtered.picture);
    device.write(filtered, api::Surface(frame), target);
    return true;
  });
}

Image Vision::edges(const Frame& frame, const Parameters& parameters) {
  const operators::EdgeSettings settings(
      values_of("edges", operators::kEdgeParameters, parameters));
  return state_->run({&frame, 1}, [&](api::VisionDevice& device, operators::Pictures pictures) {
    const auto masks = operators::find_edges(device.context(), pictures, settings).masks;
    return Image{shared_values(device.context().download(masks)), frame.size, PixelFormat::gray8};
  });
}

std::vector<Line> Vision::lines(const Frame& frame, const Parameters& parameters) {
  const operators::LineSettings settings(
      values_of("lines", operators::kLineParameters, parameters));
  return state_->run({&frame, 1}, [&](api::VisionDevice& device, operators::Pictures pictures) {
    return operators::find_lines(device.context(), pictures, settings)[0];
  });
}

std::vector<Feature> Vision::features(const Frame& frame, const Parameters& parameters) {
  const operators::FeatureSettings settings(
      values_of("features", operators::kFeatureParameters, parameters));
  return state_->run({&frame, 1}, [&](api::VisionDevice& device, operators::Pictures pictures) {
    return operators::list_features(device.context(), pictures[0], settings);
  });
}

std::vector<Match> Vision::match(const Frame& first, const Frame& second,
                                 const Parameters& parameters) {
  const operators::FeatureSettings settings(
      values_of("match", operators::kFeatureParameters, parameters));
  return state_->run(std::array{first, second},
                     [&](api::VisionDevice& device, operators::Pictures pair) {
                       return operators::list_matches(device.context(), pair[0], pair[1], settings);
                     });
}

Registration Vision::register_frames(const Frame& first, const Frame& second,
                                     const Parameters& parameters) {
  const operators::RegistrationSettings settings(
      values_of("register", operators::kRegistrationParameters, parameters));
  return state_->run(
      std::array{first, second}, [&](api::VisionDevice& device, operators::Pictures pair) {
        return operators::register_pictures(device.context(), pair[0], pair[1], settings);
      });
}

// The frames are imported one by one, since the stitcher keeps only some.
Image Vision::stitch(const std::vector<Frame>& frames, const Parameters& parameters) {
  const operators::RegistrationSettings settings(
      values_of("stitch", operators::kRegistrationParameters, parameters));
  const devices::ContextKeeper keeper;
  api::VisionDevice& device = device_for(state_->devices, frames);
  return device.run([&] {
    operators::Stitcher stitcher(device.context(), settings);
    for (const Frame& frame : frames) stitcher.add(device.import(api::Surface(frame)));
    const devices::PictureBuffer panorama = stitcher.finish().picture;
    const Size size = panorama.picture.format.size;
    device.prepare_for(size);
    return Image{shared_values(device.to_rgb(panorama)), size, PixelFormat::rgb};
  });
}

Map Vision::stereo(const Frame& left, const Frame& right, const Parameters& parameters) {
  const operators::StereoSettings settings(
      values_of("stereo", operators::kStereoParameters, parameters));
  if (left.size != right.size) throw UsageError("the two views differ in size");
  return state_->run(
      std::array{left, right}, [&](api::VisionDevice& device, operators::Pictures pair) {
        const auto disparities =
            operators::find_disparities(device.context(), pair.first(1), pair.last(1), settings);
        return Map{shared_values(device.context().download(disparities)), left.size};
      });
}

std::vector<Chirp> Vision::chirplet(const float* samples, std::size_t count, double rate,
                                    const Parameters& parameters) {
  const operators::ChirpSettings settings(
      values_of("chirplet", operators::kChirpParameters, parameters));
  if (samples == nullptr) throw UsageError("the signal has no samples");
  return state_->run({}, [&](api::VisionDevice& device, operators::Pictures /*none*/) {
    device.trim();  // Signals seldom have one length.
    return operators::find_chirps(device.context(), {{samples, count}, rate}, settings);
  });
}

}  // namespace pulvinar
