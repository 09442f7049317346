#pragma once

#include <deque>
#include <optional>

namespace pulvinar::media {

/// Estimates how long after their timestamps one track's packets arrive when nothing holds them up.
/// A network only ever adds delay, so this follows the least delay of each window of time. All
/// times are in seconds.
class DelayEstimator {
 public:
  static constexpr double kWindow = 0.5;

  void add(double arrival, double timestamp);
  void close_window();

  /// There must have been a packet.
  [[nodiscard]] double delay_at(double now) const;

  /// How far the timestamps have fallen behind the arrivals since the start. None until a few
  /// windows have passed, and while the track is silent.
  [[nodiscard]] std::optional<double> drift_at(double now) const;

  /// The same as it was last seen. It lags a little, but does not overshoot when the delay swings.
  /// `drift_at` must have a value.
  [[nodiscard]] double seen_drift() const { return minima_.back().delay - first_seen_; }

  /// Of the window that is open. None if it has had no packet.
  [[nodiscard]] std::optional<double> least_delay() const {
    return current_ ? std::optional(current_->delay) : std::nullopt;
  }

 private:
  struct Sample {
    double arrival;
    double delay;
  };

  static double slope_between(const Sample& earlier, const Sample& later);
  void fit_slope();

  std::deque<Sample> minima_;  ///< Of the latest windows.
  std::optional<Sample> current_;
  std::optional<double> first_arrival_;
  std::optional<double> first_delay_;
  double first_seen_ = 0;
  double slope_ = 0;
  bool silent_ = false;
};

/// Follows how much later the pictures arrive than the sound with the same timestamps. A clock of
/// the wrong rate moves that lag along one straight line; a muxer's lead wanders, or levels off.
/// Positions are the pictures' times, from 0. All times are in seconds.
class LagTrend {
 public:
  /// Returns whether the sample lies on a line with enough others.
  bool add(double position, double lag);

  /// How much the lag has grown since the start, by the latest line.
  [[nodiscard]] double growth_at(double position) const {
    return slope_ * position + intercept_ - first_lag_;
  }

  /// Whether it has been on one line since the start, further or for longer than a lead would.
  [[nodiscard]] bool shows_drift() const { return shows_drift_; }

 private:
  /// A least-squares fit.
  struct Line {
    int count = 0;
    double first_x = 0, mean_x = 0, mean_y = 0;
    double xx = 0, xy = 0, yy = 0;  ///< Sums of products of deviations from the means.

    void add(double x, double y);
    [[nodiscard]] double slope() const { return xx > 0 ? xy / xx : 0; }
    [[nodiscard]] double at(double x) const { return mean_y + slope() * (x - mean_x); }
    [[nodiscard]] double scatter() const;
  };

  Line line_;
  int misses_ = 0;  ///< Samples in a row that were off the line.
  int lines_ = 0;   ///< That have had enough samples to count.
  double slope_ = 0;
  double intercept_ = 0;
  double first_lag_ = 0;
  bool shows_drift_ = false;
};

}  // namespace pulvinar::media
