#include "stream/sources/startup_log.h"

#include <utility>

#include "core/log.h"

namespace pulvinar::stream {
namespace {

std::string with_reason(std::string_view choice, std::string_view reason) {
  return reason.empty() ? std::string(choice) : fmt::format("{}, since {}", choice, reason);
}

}  // namespace

StartupLog::StartupLog(std::string_view devices, std::string_view fallback_reason)
    : devices_(with_reason(devices, fallback_reason)) {}

void StartupLog::note_start(std::string_view placement, std::string_view recognition,
                            const media::VideoInfo& video) {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(started_, true)) return;
  reasons_.insert(video.fallback_reason);
  log::info("device: {}; placement: {}{}{}; decoder: {}", devices_, placement,
            recognition.empty() ? "" : "; recognition: ", recognition,
            with_reason(video.decoder, video.fallback_reason));
}

void StartupLog::note_decoder(std::string_view name, const media::VideoInfo& video) {
  const std::scoped_lock lock(mutex_);
  if (video.fallback_reason.empty() || !reasons_.insert(video.fallback_reason).second) return;
  log::warning("{}: decoder: {}", name, with_reason(video.decoder, video.fallback_reason));
}

}  // namespace pulvinar::stream
