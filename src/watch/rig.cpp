#include "watch/rig.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "core/log.h"
#include "core/text.h"
#include "stream/jobs/inputs.h"
#include "watch/config/camera_json.h"
#include "watch/config/rig_options.h"

namespace pulvinar::watch {
namespace {

std::set<std::string> names_of(std::span<const CameraSection> cameras) {
  std::set<std::string> names;
  for (const CameraSection& camera : cameras) names.insert(camera.name);
  return names;
}

std::vector<CameraSection> other_than(std::vector<CameraSection> cameras,
                                      const std::set<std::string>& names) {
  std::erase_if(cameras, [&](const CameraSection& camera) { return names.contains(camera.name); });
  return cameras;
}

/// Those of the API follow, unless the file has taken their names.
RigConfig with_added(RigConfig config, const std::vector<CameraSection>& added) {
  std::ranges::move(other_than(added, names_of(config.cameras)),
                    std::back_inserter(config.cameras));
  return config;
}

options::Settings with_new_trace(options::Settings settings) {
  settings.overwrite = true;
  return settings;
}

}  // namespace

CameraRig::CameraRig(RigSource source, RigConfig config, stream::Monitor& monitor)
    : source_(std::move(source)),
      factory_(devices::open_devices(config.defaults.devices), with_new_trace(config.defaults),
               monitor),
      outputs_(config.defaults.store) {
  if (!config.defaults.api_state.empty()) added_ = read_api_state(config.defaults.api_state);
  std::set<std::string> file_names = names_of(config.cameras);
  apply(with_added(std::move(config), added_), std::move(file_names), true);
}

CameraRig::~CameraRig() {
  for (const auto& [name, camera] : cameras_) camera->stop();
  cameras_.clear();
  factory_.save_trace();
}

void CameraRig::reload() {
  RigConfig config = read_rig_config(source_);
  const std::scoped_lock lock(mutex_);
  for (const options::Option* option : fixed_options()) {
    if (option->get(config.defaults) == option->get(config_.defaults)) continue;
    throw UsageError(
        fmt::format("{}: '{}' changes only with a restart", source_.config_file, option->name));
  }
  std::set<std::string> file_names = names_of(config.cameras);
  apply(with_added(std::move(config), added_), std::move(file_names), true);
}

void CameraRig::change(const Edit& edit) {
  const std::scoped_lock lock(mutex_);
  RigConfig config = config_;
  edit(config.cameras);
  apply(std::move(config), file_names_, false);
}

void CameraRig::apply(RigConfig config, std::set<std::string> file_names, bool rechecks_all) {
  config.check_together();
  Cameras prepared = prepare(config, rechecks_all);
  Retention retention{{}, config.defaults.keep_gigabytes};
  for (const CameraSection& camera : config.cameras) {
    retention.days[camera.name] = config.settings_of(camera).keep_days;
  }
  std::vector<CameraSection> added = other_than(config.cameras, file_names);
  if (added != added_ && !config.defaults.api_state.empty()) {
    write_api_state(config.defaults.api_state, added);
  }

  // Nothing is refused from here on.
  retire(config, prepared);
  for (const auto& [name, camera] : prepared) {
    next_number_ = std::max(next_number_, camera->number() + 1);
    const std::string& input = camera->settings().inputs.front();
    if (!is_pipe(input) && !stream::may_be_live(media::locate_input(input))) {
      factory_.inputs().start_barrier.expect(camera->number());
    }
  }
  cameras_.merge(prepared);
  config_ = std::move(config);
  file_names_ = std::move(file_names);
  added_ = std::move(added);
  retention_ = std::move(retention);
}

/// The cameras that are new or changed. A changed one keeps its number. With `rechecks_all`, so do
/// those whose own values are the same, if the defaults or their models' files are not.
CameraRig::Cameras CameraRig::prepare(const RigConfig& config, bool rechecks_all) {
  Cameras prepared;
  int next_number = next_number_;
  for (const CameraSection& section : config.cameras) {
    if (!rechecks_all && std::ranges::count(config_.cameras, section) > 0) continue;
    naming_errors(place_of(section), [&] {
      const options::Settings settings = config.settings_of(section);
      const auto running = cameras_.find(section.name);
      if (running != cameras_.end()) {
        if (running->second->runs_as(settings, config.defaults)) return;
        if (section.input == "-") throw UsageError("it reads standard input, so it cannot change");
      }
      check_input_exists(section.input);
      const int number = running != cameras_.end() ? running->second->number() : next_number++;
      prepared[section.name] = std::make_unique<Camera>(section.name, number, settings,
                                                        config.defaults, factory_, outputs_);
    });
  }
  return prepared;
}

void CameraRig::retire(const RigConfig& config, const Cameras& replacements) {
  const std::set<std::string> names = names_of(config.cameras);
  std::vector<std::string> leaving;
  for (const auto& [name, camera] : cameras_) {
    if (names.contains(name) && !replacements.contains(name)) continue;
    camera->stop();
    leaving.push_back(name);
  }
  for (const std::string& name : leaving) {
    const int number = cameras_.at(name)->number();
    cameras_.at(name)->finish(names.contains(name) ? replacements.at(name).get() : nullptr);
    cameras_.erase(name);
    factory_.inputs().start_barrier.arrive(number);
    factory_.engine().observers().monitor.forget(number);
    log::info("{}: {}", name, names.contains(name) ? "changed" : "removed");
  }
}

std::optional<std::string> CameraRig::reader_gone() const {
  for (const auto& [name, camera] : cameras_) {
    if (camera->reader_gone()) return camera->reader_gone();
  }
  return outputs_.reader_gone();
}

bool CameraRig::tend() {
  constexpr std::chrono::seconds kTidyInterval{1};
  const std::scoped_lock lock(mutex_);
  if (factory_.engine().devices().working().empty()) throw Error("every device has failed");
  bool goes_on = cameras_.empty() || !config_.defaults.api_token.empty();
  for (const auto& [name, camera] : cameras_) {
    camera->tend();
    goes_on |= !camera->has_ended();
  }
  if (const auto now = stream::Clock::now(); now >= tidy_at_) {
    tidy_at_ = now + kTidyInterval;
    outputs_.tidy(retention_);
  }
  return goes_on && !reader_gone();
}

void CameraRig::finish() {
  const std::scoped_lock lock(mutex_);
  for (const auto& [name, camera] : cameras_) camera->stop();
  for (const auto& [name, camera] : cameras_) camera->finish();
  outputs_.finish_logs();
  if (const std::optional<std::string> error = reader_gone()) throw Error(*error);
  const auto failed =
      std::ranges::count_if(cameras_, [](const auto& entry) { return entry.second->has_failed(); });
  if (failed > 0) throw Error(fmt::format("{} failed", counted(failed, "camera")));
}

std::vector<CameraView> CameraRig::cameras() const {
  const std::scoped_lock lock(mutex_);
  std::vector<CameraView> views;
  for (const CameraSection& section : config_.cameras) {
    const Camera& camera = *cameras_.at(section.name);
    views.push_back({section, camera.number(), camera.settings()});
  }
  return views;
}

std::string CameraRig::api_token() const {
  const std::scoped_lock lock(mutex_);
  return config_.defaults.api_token;
}

}  // namespace pulvinar::watch
