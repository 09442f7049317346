#pragma once

#include <algorithm>
#include <chrono>
#include <mutex>
#include <optional>

namespace pulvinar::models {

/// The looks that live streams on one device have left unused, for those that have none. Thread
/// safe.
class SpareLooks {
 public:
  void give(double looks);
  bool take_one();

 private:
  void expire();

  std::mutex mutex_;
  double looks_ = 0;
  std::chrono::steady_clock::time_point counted_;
};

/// A token bucket of one stream's looks, which holds a second's worth. No other stream can take
/// from it.
class LookBudget {
 public:
  /// It starts with `first` looks.
  LookBudget(double looks_per_second, double first) : rate_(looks_per_second), looks_(first) {}

  /// For each frame in turn. What does not fit goes to `spare`, if there is one.
  void earn(double time, SpareLooks* spare);

  /// Whether `spend` may be called. It may borrow from `spare` for that.
  bool can_spend(SpareLooks* spare);
  void spend() { looks_ -= 1; }

 private:
  double rate_;
  double looks_;
  std::optional<double> time_;
};

}  // namespace pulvinar::models
