#include "stream/jobs/small_run.h"

#include <tbb/info.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "core/environment.h"
#include "devices/cpu/cpu_device.h"
#include "devices/cuda_module.h"
#include "media/locator.h"

namespace pulvinar::stream {
namespace {

/// Whether it is the model alone on files, with nothing that asks for a GPU.
bool has_known_cost(std::span<const Job> jobs, const options::Settings& settings) {
  const auto is_plain = [](const Job& job) {
    std::error_code missing;
    return media::locate_input(job.input).kind == media::LocatorKind::file &&
           std::filesystem::is_regular_file(job.input, missing) && !job.recogniser && !job.pixels &&
           job.operators.empty();
  };
  const bool has_pins =
      settings.recognition_device ||
      std::ranges::any_of(settings.model_pins(), [](auto pin) { return pin.has_value(); });
  return !has_pins && settings.placement == options::Placement::automatic && !settings.realtime &&
         settings.decoder != media::DecoderChoice::hardware && settings.recognize.empty() &&
         settings.detect.empty() && settings.stages.empty() &&
         !settings.codec.ends_with("_nvenc") && std::ranges::all_of(jobs, is_plain);
}

/// How much longer the CPU takes than a GPU that has started. The costs are those of a server's
/// core, and of an H100.
double seconds_lost_on_cpu(const Job& job, const options::Settings& settings) {
  constexpr double kDecoding = 2.5e-9;  // Seconds a pixel.
  constexpr double kEncoding = 1.2e-8;
  constexpr double kAnalysis = 1e-7;
  constexpr double kOnGpu = 3e-10;
  constexpr double kScaling = 0.8;  // The speed grows as this power of the cores.

  media::ReaderOptions options;
  options.video_track = settings.video_track;
  options.start = settings.start;
  options.duration = settings.duration;
  const media::VideoInfo video = media::peek_video(job.input, options);
  if (!video.frame_count) return INFINITY;
  const auto pixels = static_cast<double>(video.format.size.area());
  const auto analysed =
      static_cast<double>(models::analysis_size(settings.size, video.format.size).area());
  const double on_one_core =
      pixels * (kDecoding + (job.video_output.empty() ? 0 : kEncoding)) + analysed * kAnalysis;
  const double on_cpu = on_one_core / std::pow(tbb::info::default_concurrency(), kScaling);
  return static_cast<double>(*video.frame_count) * std::max(on_cpu - pixels * kOnGpu, on_cpu / 2);
}

bool is_done_sooner_on_cpu(std::span<const Job> jobs, const options::Settings& settings) {
  constexpr std::size_t kMostFiles = 8;  // Each must be opened.
  constexpr double kUsualStart = 0.55;
  double left =
      seconds_from_environment("PULVINAR_GPU_START", "to prefer a GPU").value_or(kUsualStart);
  if (jobs.size() > kMostFiles || !has_known_cost(jobs, settings)) return false;
  try {
    for (auto job = jobs.begin(); job != jobs.end() && left > 0; ++job) {
      left -= seconds_lost_on_cpu(*job, settings);
    }
  } catch (const Error&) {  // The job itself reports it.
    return false;
  }
  return left > 0;
}

}  // namespace

devices::DeviceSet open_devices_for(std::span<const Job> jobs, const options::Settings& settings) {
  if (settings.devices.empty() && devices::has_nvidia_driver() &&
      is_done_sooner_on_cpu(jobs, settings)) {
    return {{devices::make_cpu_device()}, "it is done before a GPU would have started"};
  }
  return devices::open_devices(settings.devices);
}

}  // namespace pulvinar::stream
