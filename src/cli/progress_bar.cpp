#include "cli/progress_bar.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <condition_variable>
#include <mutex>
#include <utility>

#include "cli/console.h"
#include "core/log.h"
#include "core/text.h"

namespace pulvinar::cli {
namespace {

constexpr double kWindowSeconds = 5;
constexpr int kShortestBar = 10;
constexpr int kLongestBar = 30;

std::string bar(double share, int width) {
  const int inside = width - 2;
  std::string filled(static_cast<int>(share * inside), '=');
  if (std::ssize(filled) < inside) filled += '>';
  return fmt::format("[{:{}}]", filled, inside);
}

std::string frames_field(const stream::Progress& progress) {
  if (progress.frames_expected < progress.frames_out) return counted(progress.frames_out, "frame");
  const std::string all = std::to_string(*progress.frames_expected);
  return fmt::format("{:{}}/{} frames", progress.frames_out, all.size(), all);
}

}  // namespace

std::string clock_time(double seconds) {
  const long whole = std::lround(seconds);
  if (whole < 3600) return fmt::format("{}:{:02}", whole / 60, whole % 60);
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

std::string status_line(std::optional<double> share, std::vector<std::string> fields, int width) {
  while (!fields.empty() && std::ssize(joined(fields, "  ")) > width) fields.pop_back();
  std::string text = joined(fields, "  ");
  const int room = std::min(width - static_cast<int>(text.size()) - 1, kLongestBar);
  if (!share || room < kShortestBar) return text;
  return bar(std::clamp(*share, 0.0, 1.0), room) + ' ' + text;
}

std::string ProgressBar::line(const stream::Progress& progress, double seconds, int width) {
  const double share = std::clamp(progress.share_done.value_or(0), 0.0, 1.0);
  const Sample now{seconds, static_cast<double>(progress.frames_out), share};
  if (progress.frames_out == 0) recent_.clear();  // Start-up must not count in the rate.
  recent_.push_back(now);
  while (recent_.size() > 2 && recent_[1].seconds < seconds - kWindowSeconds) recent_.pop_front();
  const Sample& then = recent_.front();
  const double span = std::max(now.seconds - then.seconds, 1e-3);

  // The most important first, since a narrow terminal drops the last ones.
  std::vector<std::string> fields;
  if (progress.share_done) fields.push_back(fmt::format("{:3}%", static_cast<int>(100 * share)));
  const double rate = (now.frames - then.frames) / span;
  fields.push_back(fmt::format("{:4.{}f} frames/s", rate, rate < 10 ? 1 : 0));
  if (!progress.share_done) {
    fields.push_back(clock_time(seconds) + " so far");
  } else if (share > then.share) {
    fields.push_back(clock_time((1 - share) * span / (share - then.share)) + " left");
  } else {
    fields.emplace_back("-:-- left");
  }
  if (progress.dropped > 0) fields.push_back(fmt::format("{} dropped", progress.dropped));
  if (progress.jobs > 1) {
    fields.push_back(fmt::format("{}/{} inputs", progress.jobs_ended, progress.jobs));
  }
  fields.push_back(frames_field(progress));
  return status_line(progress.share_done, std::move(fields), width);
}

std::jthread watch_progress(const stream::Monitor& monitor, bool wanted,
                            std::function<void()> poll) {
  const bool shown = wanted && log::enabled(log::Level::info) && status_width() > 0;
  return std::jthread([&monitor, shown, poll = std::move(poll)](const std::stop_token& stop) {
    using namespace std::chrono_literals;
    const auto start = std::chrono::steady_clock::now();
    ProgressBar progress_bar;
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any timer;
    while (!timer.wait_for(lock, stop, 100ms, [&] { return stop.stop_requested(); })) {
      poll();
      const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
      if (shown)
        show_status(progress_bar.line(monitor.progress(), elapsed.count(), status_width()));
    }
    show_status("");
  });
}

}  // namespace pulvinar::cli
