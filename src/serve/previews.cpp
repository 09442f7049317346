#include "serve/previews.h"

#include <algorithm>
#include <cmath>

#include "core/log.h"

namespace pulvinar::serve {
namespace {

using namespace std::chrono_literals;

constexpr double kLongestSide = 640;
constexpr auto kRound = 100ms;   // The least time between two pictures of a stream.
constexpr auto kWatchTime = 3s;  // After the last request.
constexpr int kRestPerWork = 3;  // So it takes at most a quarter of a core.

}  // namespace

Size thumbnail_size(Size size, Ratio pixel_aspect) {
  const double width = size.width * pixel_aspect.value();
  const double height = size.height;
  const double scale = std::min(1.0, kLongestSide / std::max(width, height));
  const auto side = [&](double length) { return std::max(2, int(std::lround(length * scale))); };
  return {side(width), side(height)};
}

Previews::Previews(stream::Monitor& monitor)
    : monitor_(monitor), thread_([this](const std::stop_token& stop) { work(stop); }) {}

std::shared_ptr<const Thumbnail> Previews::latest(int stream) {
  const std::scoped_lock lock(mutex_);
  const auto [entry, is_new] = watches_.try_emplace(stream);
  Watch& watch = entry->second;
  watch.until = Clock::now() + kWatchTime;
  if (is_new) {
    // The monitor's current picture is from an earlier viewer, and may be hours old.
    if (const auto old = monitor_.preview(stream)) watch.seen_frame = old->frame;
    alarm_.notify_one();
  }
  return watch.thumbnail;
}

void Previews::work(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  const auto rest_until = [&](Clock::time_point time) {
    alarm_.wait_until(lock, stop, time, [] { return false; });
  };
  while (alarm_.wait(lock, stop, [&] { return !watches_.empty(); })) {
    const Clock::time_point round_start = Clock::now();
    for (auto& [stream, watch] : watches_) {
      if (stop.stop_requested()) return;
      const Clock::time_point start = Clock::now();
      lock.unlock();
      refresh(stream, watch);
      lock.lock();
      rest_until(Clock::now() + (Clock::now() - start) * kRestPerWork);
    }
    std::erase_if(watches_, [](const auto& entry) { return entry.second.until < Clock::now(); });
    rest_until(round_start + kRound);
  }
}

void Previews::refresh(int stream, Watch& watch) try {
  const std::optional<stream::Preview> preview = monitor_.preview(stream);
  if (!preview || preview->frame == watch.seen_frame) return;
  watch.seen_frame = preview->frame;
  const Picture& picture = preview->picture.picture;
  auto thumbnail = std::make_shared<const Thumbnail>(Thumbnail{
      watch.encoder.encode(picture, thumbnail_size(picture.format.size, preview->pixel_aspect)),
      preview->frame});
  const std::scoped_lock lock(mutex_);
  watch.thumbnail = std::move(thumbnail);
} catch (const std::exception& error) {
  log::debug("no preview of stream {}: {}", stream, error.what());
}

}  // namespace pulvinar::serve
