#include "models/detection/look_budget.h"

#include <cmath>
#include <utility>

namespace pulvinar::models {

/// Otherwise a quiet night would be spent in one burst.
void SpareLooks::expire() {
  constexpr std::chrono::duration<double> kLifetime{5};
  const auto now = std::chrono::steady_clock::now();
  looks_ *= std::exp(-((now - std::exchange(counted_, now)) / kLifetime));
}

void SpareLooks::give(double looks) {
  const std::scoped_lock lock(mutex_);
  expire();
  looks_ += looks;
}

bool SpareLooks::take_one() {
  const std::scoped_lock lock(mutex_);
  expire();
  if (looks_ < 1) return false;
  looks_ -= 1;
  return true;
}

void LookBudget::earn(double time, SpareLooks* spare) {
  const double seconds = std::max(time - std::exchange(time_, time).value_or(time), 0.0);
  const double earned = rate_ * seconds;
  const double room = std::max(1 + rate_ - looks_, 0.0);
  looks_ += std::min(earned, room);
  if (spare != nullptr && earned > room) spare->give(std::min(earned - room, rate_));
}

bool LookBudget::can_spend(SpareLooks* spare) {
  constexpr double kRounding = 1e-3;
  if (looks_ < 1 - kRounding && spare != nullptr && spare->take_one()) looks_ += 1;
  return looks_ >= 1 - kRounding;
}

}  // namespace pulvinar::models
