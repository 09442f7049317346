#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pulvinar::learn {

/// The duration of each phase of some work, from its progress reports.
class PhaseTimes {
 public:
  struct Mark {
    std::int64_t done;
    double seconds;
  };

  struct Phase {
    std::string name;
    Mark first;
    Mark second;  ///< After the first step, which may load code and make plans.
    Mark last;

    [[nodiscard]] std::int64_t count() const { return last.done - first.done; }
    [[nodiscard]] double seconds() const { return last.seconds - first.seconds; }

    /// Without the first step, unless that is the only one.
    [[nodiscard]] std::optional<double> per_second() const {
      const Mark from = last.done > second.done ? second : first;
      if (last.done <= from.done || last.seconds <= from.seconds) return std::nullopt;
      return static_cast<double>(last.done - from.done) / (last.seconds - from.seconds);
    }
  };

  void note(std::string_view name, Mark mark) {
    const auto phase = std::ranges::find(phases_, name, &Phase::name);
    if (phase == phases_.end()) return phases_.push_back({std::string(name), mark, mark, mark});
    if (phase->second.done == phase->first.done) phase->second = mark;
    phase->last = mark;
  }

  [[nodiscard]] const std::vector<Phase>& phases() const { return phases_; }

 private:
  std::vector<Phase> phases_;
};

}  // namespace pulvinar::learn
