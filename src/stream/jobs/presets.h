#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "options/settings.h"
#include "stream/engine/engine.h"
#include "stream/jobs/job.h"
#include "stream/stages/reframe_stages.h"
#include "stream/stages/stages.h"

namespace pulvinar::stream {

/// What decides a stream's stages, besides its settings.
struct PresetInputs {
  GazeModelPtr gaze;
  std::shared_ptr<const models::UpdatableRecogniser> recogniser{};
  std::shared_ptr<const models::Detector> detector{};
  std::span<const CustomOperator> operators{};
  bool all_pathways = false;                          ///< The panel is drawn.
  bool with_map = false;                              ///< A sink reads kMap.
  bool in_segments = false;                           ///< The input may be cut into them.
  std::shared_ptr<const Reframing> reframing{};       ///< For that product.
  std::shared_ptr<const std::int64_t> earlier_ids{};  ///< See `regions_stage`.
};

/// Every stage that the options could call for. A Schedule keeps those that its sinks need.
struct Preset {
  std::vector<StageDescriptor> stages;
  RecordFormat record;
  std::vector<Pathway> shown{};  ///< Those that have heat.
  bool has_layers = false;
};

/// Turns options into stages, for one engine. Thread safe.
class Presets {
 public:
  explicit Presets(Engine& engine);

  /// Throws UsageError if two operators have one key.
  Preset build(const options::Settings& settings, const PresetInputs& inputs);

  /// The one that all streams with this pin share.
  std::shared_ptr<ClassifierBatcher> classifier(const std::optional<devices::DeviceId>& pin);

 private:
  void add_detection(Preset& preset, const options::Settings& settings, const PresetInputs& inputs,
                     RegionSlot objects) const;

  Engine& engine_;
  std::shared_ptr<DetectorQueues> detector_queues_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<ClassifierBatcher>> classifiers_;  ///< By their pins.
};

}  // namespace pulvinar::stream
