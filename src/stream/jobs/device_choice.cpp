#include "stream/jobs/device_choice.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "core/error.h"
#include "media/locator.h"
#include "stream/sources/input.h"
#include "stream/stages/classifier_batcher.h"

namespace pulvinar::stream {
namespace {

using Pin = std::optional<devices::DeviceId>;

bool can_honour(const DeviceList& devices, const Pin& pin) {
  return !pin || std::ranges::any_of(
                     devices, [&](const LogicalDevice* each) { return pin == each->device->id(); });
}

/// Returns whether a stage of the model is pinned. Other stages may be under any placement.
bool check_pins(const options::Settings& settings, const DeviceList& devices) {
  const auto check = [&](const Pin& pin) {
    if (can_honour(devices, pin)) return pin.has_value();
    throw UsageError(fmt::format(
        "a stage is pinned to {}, which is not in use; add it to --devices", to_string(*pin)));
  };
  check(settings.recognition_device);
  for (const options::StageSpec& stage : settings.stages) check(stage.device);
  const bool pinned = std::ranges::count_if(settings.model_pins(), check) > 0;
  if (pinned && settings.placement != options::Placement::automatic &&
      settings.placement != options::Placement::pathways) {
    throw UsageError("only --placement pathways pins stages; choose it, or remove the pins");
  }
  return pinned;
}

}  // namespace

options::Placement choose_placement(std::span<const Job> jobs, const options::Settings& settings,
                                    const DeviceList& devices) {
  using enum options::Placement;
  if (check_pins(settings, devices)) return pathways;
  if (settings.placement != automatic) return settings.placement;
  if (jobs.size() != 1) return streams;

  // Segments speed up decoding, which is not what an encoder or a clock keeps waiting.
  const Job& job = jobs.front();
  if (!job.video_output.empty() || settings.realtime || media::locate_input(job.input).live) {
    return automatic;
  }
  // Only a GPU has the memory for them to run far ahead with their pictures.
  if (devices.front()->is_gpu() && settings.decoder != media::DecoderChoice::software)
    return segments;
  const bool needs_pictures = job.recogniser || !settings.recognize.empty() || job.pixels ||
                              !settings.detect.empty() || !settings.stages.empty() ||
                              !job.operators.empty();
  const bool has_decoders = devices.size() > 1 || (!devices.front()->is_gpu() &&
                                                   decoders_for(*devices.front(), false) > 1);
  return has_decoders && !needs_pictures ? segments : automatic;
}

const LogicalDevice* spare_for_recognition(const DeviceList& devices,
                                           const options::Settings& settings,
                                           options::Placement placement) {
  const bool alone =
      placement == options::Placement::pathways || placement == options::Placement::automatic;
  if (!alone && !settings.recognition_device) return nullptr;
  const LogicalDevice* spare = &recognition_device(devices, settings.recognition_device);
  DeviceList others = devices;
  std::erase(others, spare);
  const bool only_gpu = spare->is_gpu() && std::ranges::none_of(others, &LogicalDevice::is_gpu);
  const auto still_honoured = [&](const Pin& pin) { return can_honour(others, pin); };
  const bool can_spare = !others.empty() && !only_gpu;
  return can_spare && std::ranges::all_of(settings.model_pins(), still_honoured) ? spare : nullptr;
}

}  // namespace pulvinar::stream
