#include "stream/jobs/presets.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <set>
#include <utility>

#include "core/error.h"
#include "models/detection/object_finder.h"
#include "stream/stages/classifier_batcher.h"
#include "stream/stages/detector_queue.h"

namespace pulvinar::stream {
namespace {

using options::Product;
using options::Settings;

/// An operator's command runs the model only for the sake of a filter or a detector.
bool needs_saliency(const Settings& settings) {
  const auto reads_heat = [](const options::StageSpec& spec) {
    const OperatorSetup setup;
    return std::ranges::any_of(spec.build(setup).stages, [&](const StageDescriptor& stage) {
      return std::ranges::count(stage.reads, static_cast<const SlotId&>(setup.heat)) > 0;
    });
  };
  return settings.product != Product::staged || !settings.detect.empty() ||
         std::ranges::any_of(settings.stages, reads_heat);
}

StageDescriptor pinned(StageDescriptor stage, std::optional<devices::DeviceId> pin) {
  stage.pin = pin;
  return stage;
}

std::vector<StageDescriptor> model_stages(const Settings& settings, const GazeModelPtr& gaze,
                                          const std::vector<Pathway>& shown) {
  const bool with_color = gaze && std::ranges::count(shown, Pathway::fused) > 0;
  std::vector stages{scale_stage(with_color), pinned(static_stage(), settings.static_device),
                     pinned(dynamic_stage(), settings.dynamic_device)};
  if (gaze) stages.push_back(pinned(appearance_stage(gaze), settings.appearance_device));
  stages.insert(stages.end(),
                {pinned(fusion_stage(gaze), settings.fusion_device), smoothing_stage(shown),
                 summary_stage(shown), map_stage(settings.pathway)});
  return stages;
}

std::vector<StageDescriptor> novelty_stages(const Settings& settings, const PresetInputs& inputs,
                                            RegionSlot regions) {
  const models::NoveltySettings novelty{settings.hold, settings.sensitivity};
  constexpr PlaneSlot<std::uint8_t> kUnusedCuts{"cuts of the flow"};
  return {scale_stage(true),
          pinned(dynamic_stage(kUnusedCuts), settings.dynamic_device),  // For a detector's tracks.
          cells_stage(),
          pinned(novelty_stage(novelty, inputs.in_segments), settings.novelty_device),
          blobs_stage(settings.masks),
          map_stage(Pathway::fused),
          blob_tracking_stage(settings.min_area, regions, inputs.earlier_ids)};
}

void add_operators(Preset& preset, const Settings& settings,
                   std::span<const CustomOperator> custom) {
  OperatorSetup setup{.heat = heat_slot(settings.pathway),
                      .has_cuts = !preset.shown.empty(),
                      .has_objects = !settings.detect.empty()};
  std::vector<Operator> operators;
  std::set<std::string> keys;
  std::vector<StageDescriptor> reports;
  const auto add = [&](const std::string& key, const auto& build) {
    if (!keys.insert(key).second) throw UsageError(fmt::format("two stages are named '{}'", key));
    setup.key = key;
    const Operator& added = operators.emplace_back(build());
    preset.stages.insert(preset.stages.end(), added.stages.begin(), added.stages.end());
    const JsonSlot findings{"findings", setup.position};
    if (added.report) reports.push_back(report_stage(added, findings));
    preset.record.add(key, added.report ? std::optional(findings) : std::nullopt);
    preset.has_layers |= added.draw || added.picture;
    setup.picture = added.picture.value_or(setup.picture);
    ++setup.position;
  };
  for (const options::StageSpec& spec : settings.stages) {
    add(spec.key(), [&] { return spec.build(setup); });
  }
  // Reports come last, so that the operators share one batch and one copy of its pictures.
  const auto add_reports = [&] {
    std::ranges::move(std::exchange(reports, {}), std::back_inserter(preset.stages));
  };
  add_reports();
  for (const CustomOperator& own : custom) {
    add(own.key, [&] { return own.build(setup, preset.record); });
    add_reports();
  }
  preset.stages.push_back(layers_stage(operators, setup.picture));
}

void add_outputs(Preset& preset, const Settings& settings) {
  const models::ViewSettings view{settings.view, static_cast<float>(settings.opacity)};
  const bool shows_heat = view.view != models::View::picture;
  preset.stages.insert(
      preset.stages.end(),
      {overlay_stage(view, shows_heat ? preset.shown : std::vector<Pathway>{},
                     preset.has_layers && view.view != models::View::map, !settings.detect.empty()),
       download_stage(kDrawing, kHostDrawing), rgb_stage(kPicture, kRgb),
       download_stage(kRgb, kHostRgb)});
  if (!settings.output_size) return;
  preset.stages.push_back(
      resize_stage(settings.shows_view() ? kDrawing : kPicture, *settings.output_size));
}

void add_reframing(Preset& preset, const Settings& settings, const PresetInputs& inputs) {
  preset.stages.push_back(hold_stage());
  if (inputs.reframing->has_given_path) {
    preset.stages.push_back(given_path_stage(inputs.reframing));
  } else {
    // The other maps are mostly motion already, or are meant to have none.
    const bool favours_motion = inputs.gaze && settings.pathway == Pathway::fused;
    std::ranges::move(
        planning_stages(inputs.reframing, settings.pathway, favours_motion, inputs.with_map),
        std::back_inserter(preset.stages));
  }
  preset.record.add_crop();
}

}  // namespace

Presets::Presets(Engine& engine)
    : engine_(engine), detector_queues_(std::make_shared<DetectorQueues>(engine.observers())) {}

void Presets::add_detection(Preset& preset, const Settings& settings, const PresetInputs& inputs,
                            RegionSlot objects) const {
  const models::DetectionSettings detection{
      settings.detect_on, settings.detect_budget,
      static_cast<float>(
          settings.detect_confidence.value_or(inputs.detector->layout.usual_confidence)),
      models::choose_classes(*inputs.detector, settings.detect_classes), settings.masks};
  preset.stages.push_back(motion_stage());
  preset.stages.push_back(early_look_stage(inputs.detector, detection, detector_queues_));
  preset.stages.push_back(objects_stage(inputs.detector, detection, heat_slot(settings.pathway),
                                        objects, inputs.earlier_ids, detector_queues_));
  preset.record.add_objects();
}

Preset Presets::build(const Settings& settings, const PresetInputs& inputs) {
  const bool saliency = needs_saliency(settings);
  Preset preset{{}, RecordFormat(saliency ? std::optional(settings.pathway) : std::nullopt)};
  const bool names_objects =
      inputs.recogniser && settings.recognize_on == options::RecognizeOn::objects;
  if (saliency) {
    preset.shown = {Pathway::static_only, Pathway::dynamic_only, Pathway::fused};
    if (!inputs.all_pathways) preset.shown = {settings.pathway};
    const RegionSlot regions = inputs.recogniser && !names_objects ? kUnlabelledRegions : kRegions;
    if (settings.model == options::kNoveltyModel) {
      preset.stages = novelty_stages(settings, inputs, regions);
    } else {
      preset.stages = model_stages(settings, inputs.gaze, preset.shown);
      preset.stages.push_back(regions_stage(preset.shown, settings.pathway, regions,
                                            inputs.earlier_ids, settings.masks));
    }
    preset.stages.push_back(quantiser_stage(settings.pathway, settings.strength));
  }
  if (inputs.detector) {
    add_detection(preset, settings, inputs, names_objects ? kUnlabelledObjects : kObjects);
  }
  if (inputs.recogniser) {
    preset.stages.push_back(label_stage(inputs.recogniser, classifier(settings.recognition_device),
                                        names_objects ? kUnlabelledObjects : kUnlabelledRegions,
                                        names_objects ? kObjects : kRegions));
  }
  add_operators(preset, settings, inputs.operators);
  add_outputs(preset, settings);
  if (inputs.reframing) add_reframing(preset, settings, inputs);
  return preset;
}

std::shared_ptr<ClassifierBatcher> Presets::classifier(
    const std::optional<devices::DeviceId>& pin) {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<ClassifierBatcher>& batcher = classifiers_[pin ? to_string(*pin) : ""];
  if (!batcher)
    batcher = std::make_shared<ClassifierBatcher>(engine_.devices(), pin, engine_.observers());
  return batcher;
}

}  // namespace pulvinar::stream
