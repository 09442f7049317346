#include "media/read/live/delay_estimator.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace pulvinar::media {

void DelayEstimator::add(double arrival, double timestamp) {
  if (!first_arrival_) first_arrival_ = arrival;
  const double delay = arrival - timestamp;
  if (!current_ || delay < current_->delay) current_ = {arrival, delay};
}

double DelayEstimator::slope_between(const Sample& earlier, const Sample& later) {
  return (later.delay - earlier.delay) / std::max(later.arrival - earlier.arrival, kWindow / 2);
}

void DelayEstimator::close_window() {
  constexpr std::size_t kFewestWindows = 4;
  constexpr std::size_t kMostWindows = 8;
  constexpr double kBurstSlope = -1.5;  // Timestamps that pass 2.5 times as fast as time does.
  silent_ = !current_;
  if (silent_) return;
  // Servers begin with what they have in store, which says nothing about the clock.
  if (!first_delay_ && !minima_.empty() && slope_between(minima_.back(), *current_) < kBurstSlope) {
    minima_.clear();
  }
  minima_.push_back(*current_);
  current_.reset();
  if (minima_.size() > kMostWindows) minima_.pop_front();
  if (minima_.size() < kFewestWindows) return;
  fit_slope();
  if (first_delay_) return;
  first_seen_ = minima_.front().delay;
  first_delay_ = delay_at(std::max(*first_arrival_, minima_.front().arrival - kWindow));
}

/// The median ignores a step, and a short spell of congestion.
void DelayEstimator::fit_slope() {
  constexpr double kNoise = 0.02;
  std::vector<double> slopes;
  for (std::size_t i = 1; i < minima_.size(); ++i) {
    slopes.push_back(slope_between(minima_[i - 1], minima_[i]));
  }
  std::ranges::sort(slopes);
  const double median =
      std::min(slopes[(slopes.size() - 1) / 2], slopes[slopes.size() / 2],
               [](double first, double second) { return std::abs(first) < std::abs(second); });
  slope_ = std::abs(median) > kNoise ? median : 0;
}

double DelayEstimator::delay_at(double now) const {
  constexpr std::ptrdiff_t kRecentWindows = 3;
  double least = INFINITY;
  const auto consider = [&](const Sample& sample) {
    least = std::min(least, sample.delay + slope_ * (now - sample.arrival));
  };
  std::for_each(minima_.end() - std::min(kRecentWindows, std::ssize(minima_)), minima_.end(),
                consider);
  if (current_) consider(*current_);
  return least;
}

std::optional<double> DelayEstimator::drift_at(double now) const {
  if (!first_delay_ || silent_) return std::nullopt;
  return delay_at(now) - *first_delay_;
}

void LagTrend::Line::add(double x, double y) {
  if (count++ == 0) first_x = x;
  const double dx = x - mean_x;
  const double dy = y - mean_y;
  mean_x += dx / count;
  mean_y += dy / count;
  xx += dx * (x - mean_x);
  xy += dx * (y - mean_y);
  yy += dy * (y - mean_y);
}

double LagTrend::Line::scatter() const {
  return std::sqrt(std::max(yy - slope() * xy, 0.0) / count);
}

bool LagTrend::add(double position, double lag) {
  constexpr int kFewestSamples = 4;
  constexpr int kMostMisses = 2;
  constexpr double kOffLine = 0.08;
  constexpr double kLeastRise = 0.05;
  constexpr double kLongestRamp = 20;  // Of a lead, as the decoder's buffer fills or drains.
  constexpr double kSoundLead = 0.25;
  if (line_.count >= kFewestSamples - 1 && std::abs(lag - line_.at(position)) > kOffLine) {
    if (++misses_ <= kMostMisses) return false;
    line_ = {};
    shows_drift_ = false;
  }
  misses_ = 0;
  line_.add(position, lag);
  if (line_.count < kFewestSamples) return false;
  if (line_.count == kFewestSamples) ++lines_;
  slope_ = line_.slope();
  intercept_ = line_.at(0);
  if (lines_ > 1) return true;

  const double span = position - line_.first_x;
  const double rise = slope_ * span;
  // Pictures cannot lose more lead than they had.
  const bool is_behind = rise > std::max(-line_.at(line_.first_x), 0.0) + kSoundLead;
  // Rise over scatter. A single step reaches 6, and a ramp that has just ended reaches more.
  const double straightness = span > 3 * kLongestRamp ? 7 : 10;
  shows_drift_ = std::abs(rise) > std::max(kLeastRise, straightness * line_.scatter()) &&
                 (span > kLongestRamp || is_behind);
  first_lag_ = line_.at(shows_drift_ ? 0 : line_.first_x);
  return true;
}

}  // namespace pulvinar::media
