#include "stream/jobs/models.h"

#include <fmt/core.h>

#include <filesystem>
#include <map>
#include <mutex>
#include <string>
#include <tuple>

#include "core/text.h"
#include "models/detection/object_finder.h"
#include "models/recognition/model_file.h"
#include "models/recognition/onnx_recogniser.h"
#include "options/network_file.h"

namespace pulvinar::stream {
namespace {

template <class Model, class Read>
std::shared_ptr<const Model> shared_model(const std::string& file, const std::string& variant,
                                          const Read& read) {
  using Key = std::tuple<std::string, std::filesystem::file_time_type, std::string>;
  struct Cache {
    std::mutex mutex;
    std::map<Key, std::weak_ptr<const Model>> models;
  };
  static auto* const cache = new Cache;  // The caller's static objects may outlive ours.

  std::error_code no_file;
  const Key key{file, std::filesystem::last_write_time(file, no_file), variant};
  const std::scoped_lock lock(cache->mutex);
  std::erase_if(cache->models, [](const auto& entry) { return entry.second.expired(); });
  std::shared_ptr<const Model> model = cache->models[key].lock();
  if (!model) cache->models[key] = model = read();
  return model;
}

GazeModelPtr read_gaze(const options::Settings& settings) {
  auto model = std::make_shared<models::GazeModel>(settings.model == options::kGazeModel
                                                       ? models::builtin_gaze_model()
                                                       : models::read_gaze_model(settings.model));
  if (settings.no_centre_prior) model->drop_centre_prior();
  return model;
}

std::shared_ptr<const models::Detector> shared_detector(const options::Settings& settings) {
  models::NetworkDescription description = options::describe_network(settings.detect);
  if (settings.detect_size) description.size = settings.detect_size;
  std::error_code no_file;
  const auto changed = std::filesystem::last_write_time(description.file, no_file);
  const Size size = settings.detect_size.value_or(Size{});
  return shared_model<models::Detector>(
      settings.detect,
      fmt::format("{} {}x{}", changed.time_since_epoch().count(), size.width, size.height),
      [&] { return std::make_shared<models::Detector>(models::load_detector(description)); });
}

}  // namespace

std::shared_ptr<const models::Recogniser> open_recogniser(const std::string& file) {
  const std::string name = lower_case(file);
  if (!name.ends_with(".onnx") && !name.ends_with(".toml")) return models::read_recogniser(file);
  return models::load_onnx_recogniser(options::describe_network(file));
}

std::shared_ptr<models::UpdatableRecogniser> Models::updatable_recogniser() const {
  return recogniser ? std::make_shared<models::UpdatableRecogniser>(recogniser) : nullptr;
}

Models load_models(const options::Settings& settings) {
  Models loaded;
  if (!settings.recognize.empty()) {
    loaded.recogniser = shared_model<models::Recogniser>(
        settings.recognize, "", [&] { return open_recogniser(settings.recognize); });
  }
  if (settings.model != options::kClassicModel && settings.model != options::kNoveltyModel) {
    loaded.gaze =
        shared_model<models::GazeModel>(settings.model, settings.no_centre_prior ? "flat" : "",
                                        [&] { return read_gaze(settings); });
  }
  if (!settings.detect.empty()) {
    loaded.detector = shared_detector(settings);
    models::choose_classes(*loaded.detector, settings.detect_classes);  // Refuses them early.
  }
  return loaded;
}

}  // namespace pulvinar::stream
