#include "stream/placement/placement.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <optional>
#include <thread>

#include "core/error.h"
#include "media/locator.h"
#include "models/labels/updatable_recogniser.h"
#include "models/recognition/model_file.h"

namespace pulvinar::stream {
namespace {

using options::Placement;
using Pin = std::optional<devices::DeviceId>;

bool matches(const Unit* unit, const Pin& pin) {
  return pin == unit->device->id();
}

std::array<Pin, 4> analysis_pins(const options::Settings& settings) {
  return {settings.static_device, settings.dynamic_device, settings.appearance_device,
          settings.fusion_device};
}

bool can_honour(const Units& units, const Pin& pin) {
  return !pin || std::ranges::any_of(units, [&](const Unit* unit) { return matches(unit, pin); });
}

void check_pin(const Pin& pin, const Units& units) {
  if (can_honour(units, pin)) return;
  throw UsageError(fmt::format("a stage is pinned to {}, which is not in use; add it to --devices",
                               to_string(*pin)));
}

/// Returns whether a stage of the analysis is pinned. The recognition may be under any placement.
bool check_pins(const options::Settings& settings, const Units& units) {
  check_pin(settings.recognition_device, units);
  for (const operators::StageSpec& stage : settings.stages) check_pin(stage.device, units);
  bool pinned = false;
  for (const Pin& pin : analysis_pins(settings)) {
    check_pin(pin, units);
    pinned |= pin.has_value();
  }
  if (pinned && settings.placement != Placement::automatic &&
      settings.placement != Placement::pathways) {
    throw UsageError("only --placement pathways pins stages; choose it, or remove the pins");
  }
  return pinned;
}

std::shared_ptr<const models::GazeModel> gaze_model(const options::Settings& settings) {
  if (settings.model == options::kClassicModel) return nullptr;
  auto model = std::make_shared<models::GazeModel>(settings.model == options::kGazeModel
                                                       ? models::builtin_gaze_model()
                                                       : models::read_gaze_model(settings.model));
  if (settings.no_centre_prior) model->drop_centre_prior();
  return model;
}

}  // namespace

std::shared_ptr<models::UpdatableRecogniser> read_updatable_recogniser(
    const options::Settings& settings) {
  if (settings.recognize.empty()) return nullptr;
  return std::make_shared<models::UpdatableRecogniser>(models::read_recogniser(settings.recognize));
}

Needs needs_of(std::span<const Job> jobs, const options::Settings& settings) {
  const auto any = [&](std::string Job::*output) {
    return std::ranges::any_of(jobs, [&](const Job& job) { return !(job.*output).empty(); });
  };
  const bool draws = any(&Job::video_output) || settings.serve;
  const bool lends = std::ranges::any_of(jobs, [](const Job& job) { return bool{job.on_map}; });
  const bool reports =
      std::ranges::any_of(jobs, [](const Job& job) { return bool{job.on_record}; });
  const bool saliency =
      settings.product != options::Product::staged || operators::any_reads_heat(settings.stages);
  const bool shows_findings = jobs.empty() || reports || any(&Job::meta_output) ||
                              (settings.shows_view() ? draws : settings.serve.has_value());
  const auto recogniser = !jobs.empty() && jobs[0].recogniser ? jobs[0].recogniser
                                                              : read_updatable_recogniser(settings);
  return {.pathway = settings.pathway,
          .all_pathways = draws && settings.view == models::View::panel,
          .regions = saliency && (draws || reports || any(&Job::meta_output)),
          .map = lends || reports || any(&Job::maps_output),
          .gaze = gaze_model(settings),
          .recogniser = shows_findings ? recogniser : nullptr,
          .recognition_device = settings.recognition_device,
          .stages = shows_findings && !settings.stages.empty(),
          .saliency = saliency};
}

Placement choose_placement(std::span<const Job> jobs, const options::Settings& settings,
                           const Units& units) {
  if (check_pins(settings, units)) return Placement::pathways;
  if (settings.placement != Placement::automatic) return settings.placement;
  if (jobs.size() != 1) return Placement::streams;

  // Segments speed up decoding, which is not what an encoder or a clock keeps waiting. Nor can
  // they run far ahead with the pictures that the recognition and the stages need.
  const Job& job = jobs.front();
  const bool looks = job.recogniser || !settings.recognize.empty() || !settings.stages.empty();
  const bool unhindered = job.video_output.empty() && !looks && !settings.realtime &&
                          !media::locate_input(job.input).live;
  const bool hardware =
      units.front()->is_gpu() && settings.decoder != media::DecoderChoice::software;
  return unhindered && (hardware || units.size() > 1) ? Placement::segments : Placement::pathways;
}

Site spread_pathways(const Units& units, const options::Settings& settings, const Needs& needs) {
  struct Stage {
    bool needed;
    Pin pin;
    const Unit* unit = nullptr;
  };
  // The costliest chooses first. Its unit also takes in the frames, even if no pathway runs.
  Stage dynamic{needs.dynamic_pathway() || !needs.saliency, settings.dynamic_device};
  Stage still{needs.static_pathway(), settings.static_device};
  Stage appearance{needs.appearance_pathway(), settings.appearance_device};
  Stage fusion{needs.fusion(), settings.fusion_device};

  Units idle = units;
  std::ranges::stable_sort(idle, std::ranges::greater{}, &Unit::is_gpu);
  const auto take = [&](Stage& stage, const Units& from, auto suits) {
    const auto found = std::ranges::find_if(from, suits);
    if (!stage.needed || stage.unit != nullptr || found == from.end()) return;
    stage.unit = *found;
    std::erase(idle, stage.unit);
  };
  for (Stage* stage : {&dynamic, &still, &appearance, &fusion}) {
    const auto pinned = [&](const Unit* unit) { return matches(unit, stage->pin); };
    take(*stage, idle, pinned);
    take(*stage, units, pinned);
  }
  for (Stage* stage : {&dynamic, &still, &appearance, &fusion})
    take(*stage, idle, [](auto) { return true; });

  const auto first_of = [](std::initializer_list<const Unit*> choices) {
    return *std::ranges::find_if(choices, [](const Unit* unit) { return unit != nullptr; });
  };
  return {.static_pathway = first_of({still.unit, dynamic.unit, fusion.unit}),
          .dynamic_pathway = first_of({dynamic.unit, still.unit, fusion.unit}),
          .appearance_pathway = first_of({appearance.unit, dynamic.unit, still.unit, fusion.unit}),
          .fusion = first_of({fusion.unit, still.unit, dynamic.unit})};
}

const Unit& recognition_unit(const Units& units, const Pin& pin) {
  const auto rank = [&](const Unit* unit) { return std::pair(matches(unit, pin), unit->is_gpu()); };
  return **std::ranges::max_element(units.rbegin(), units.rend(), {}, rank);
}

const Unit* spare_for_recognition(Units& units, const options::Settings& settings,
                                  Placement placement) {
  if (placement != Placement::pathways && !settings.recognition_device) return nullptr;
  const Unit* unit = &recognition_unit(units, settings.recognition_device);
  Units others = units;
  std::erase(others, unit);
  const bool only_gpu = unit->is_gpu() && std::ranges::none_of(others, &Unit::is_gpu);
  const auto still_honoured = [&](const Pin& pin) { return can_honour(others, pin); };
  if (others.empty() || only_gpu || !std::ranges::all_of(analysis_pins(settings), still_honoured)) {
    return nullptr;
  }
  units = std::move(others);
  return unit;
}

int decoders_for(const Unit& unit, bool encoding) {
  constexpr int kNvdecSessions = 8;    // The largest cards have seven or eight engines.
  constexpr int kCoresPerDecoder = 4;  // Software decoders and encoders have threads of their own.
  if (unit.is_gpu()) return encoding ? 2 : kNvdecSessions;
  const int cores = static_cast<int>(std::thread::hardware_concurrency());
  return std::clamp(cores / kCoresPerDecoder, 1, encoding ? 2 : 8);
}

std::string describe(const Site& site) {
  if (site == Site::on(site.home())) return site.home().label;
  const std::string appearance =
      site.appearance_pathway == site.dynamic_pathway
          ? ""
          : fmt::format(", appearance on {}", site.appearance_pathway->label);
  return fmt::format("static on {}, dynamic on {}{}, fusion on {}", site.static_pathway->label,
                     site.dynamic_pathway->label, appearance, site.fusion->label);
}

}  // namespace pulvinar::stream
