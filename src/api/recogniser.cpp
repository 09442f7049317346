#include <algorithm>
#include <utility>

#include "api/access.h"
#include "api/importer.h"
#include "api/recogniser_state.h"
#include "api/result_state.h"
#include "core/error.h"
#include "devices/context_keeper.h"
#include "devices/discovery.h"
#include "models/recognition/model_file.h"
#include "stream/stages/classifier_batcher.h"
#include "stream/stages/region_cropper.h"

namespace pulvinar {
namespace {

models::Example example_of(const Frame& frame, const models::InputShape& shape) {
  const api::Surface surface(frame);
  api::check_pixel_aspect(frame);
  const auto holder = devices::open_device(surface.kind().device.value_or(devices::DeviceId{}));
  const auto queue = holder->make_queue();
  stream::RegionCropper cropper(*queue);
  api::Importer importer(*queue, surface.kind());

  constexpr double kWidest = 1e6;
  const double shown_width =
      std::clamp(frame.size.width * frame.pixel_aspect.value(), 1.0, kWidest);
  const Size size = shape.size_for({static_cast<int>(shown_width), frame.size.height});
  const Rect whole{0, 0, frame.size.width, frame.size.height};
  const auto crop = cropper.enqueue(importer.picture_of(surface), whole, size, shape.channels);
  queue->finish();
  return crop.example();
}

/// On a logical device of its own, so that streams go on meanwhile, and none need be running.
void teach(const api::Access::State<Recogniser>& state, std::string_view name,
           std::span<const models::Example> examples) {
  if (examples.empty())
    throw UsageError("there is nothing to learn from; give a frame or a region");
  const stream::DevicePool pool(devices::open_devices(state.devices).devices);
  const auto queue = stream::recognition_device(pool.all(), state.pin).device->make_queue();
  devices::Queue* const only = queue.get();
  state.recogniser->learn(std::string(name), examples, {&only, 1});
}

}  // namespace

Recogniser api::make_recogniser(std::shared_ptr<models::UpdatableRecogniser> recogniser,
                                const options::Settings& settings) {
  if (!recogniser)
    throw UsageError("there is no recogniser; name a model in the option 'recognize'");
  return Access::make<Recogniser>(
      {std::move(recogniser), settings.devices, settings.recognition_device});
}

std::vector<std::string> Recogniser::classes() const {
  return state_->recogniser->current()->classes();
}

void Recogniser::learn(std::string_view name, const std::vector<Frame>& frames) {
  const devices::ContextKeeper keeper;
  const models::InputShape shape = state_->recogniser->current()->input();
  std::vector<models::Example> examples;
  examples.reserve(frames.size());
  for (const Frame& frame : frames) examples.push_back(example_of(frame, shape));
  teach(*state_, name, examples);
}

void Recogniser::learn(std::string_view name, const std::vector<Region>& regions) {
  const devices::ContextKeeper keeper;
  const models::InputShape shape = state_->recogniser->current()->input();
  const Size size = shape.size_for({1, 1});
  const auto suits = [&](const auto& view) {
    return view->size == size && std::ssize(view->pixels) == size.area() * shape.channels;
  };
  std::vector<const models::Example*> taken;  // A track's regions share their views.
  std::vector<models::Example> examples;
  for (const Region& region : regions) {
    const auto& views = api::Access::state_of(region).region.views;
    if (views.empty() || !std::ranges::all_of(views, suits)) {
      throw UsageError(
          "the region is not of a stream with this recogniser; give its pixels instead");
    }
    for (const auto& view : views) {
      if (std::ranges::find(taken, view.get()) != taken.end()) continue;
      taken.push_back(view.get());
      examples.push_back(*view);
    }
  }
  teach(*state_, name, examples);
}

void Recogniser::save(const std::string& file, bool overwrite) const {
  if (file.empty() || file.find('\0') != std::string::npos) {
    throw UsageError("the model's file name is empty, or has a zero byte");
  }
  models::write_recogniser(*state_->recogniser->current(), file, overwrite);
}

}  // namespace pulvinar
