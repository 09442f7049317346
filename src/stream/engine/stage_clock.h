#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "core/trace.h"
#include "devices/device.h"
#include "stream/engine/monitor.h"

namespace pulvinar::stream {

using Clock = trace::Clock;

inline double seconds_between(Clock::time_point earlier, Clock::time_point later) {
  return std::chrono::duration<double>(later - earlier).count();
}

inline Clock::duration to_duration(double seconds) {
  return std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(seconds));
}

/// Who is told what the stages cost.
struct Observers {
  Monitor& monitor;
  trace::Timeline* timeline = nullptr;
};

/// Accounts for the time of one stage, which does one thing at a time.
class StageClock {
 public:
  /// Times the calling thread while it lives.
  class Scope {
   public:
    explicit Scope(const StageClock& clock, int frames = 1)
        : clock_(clock), frames_(frames), range_(clock.stage()) {}
    ~Scope() { clock_.add(begin_, seconds_between(begin_, Clock::now()), frames_); }

   private:
    const StageClock& clock_;
    int frames_;
    trace::Range range_;
    Clock::time_point begin_ = Clock::now();
  };

  /// The timeline shows it under `stream`, or under the device if it serves many streams.
  StageClock(Observers observers, std::string stage, std::string device,
             std::optional<int> stream = {});

  [[nodiscard]] const char* stage() const { return track_->stage.c_str(); }
  void add(Clock::time_point begin, double seconds, int frames) const;

 private:
  Observers observers_;
  std::string device_;
  std::shared_ptr<const trace::Track> track_;
};

/// A stage's own queue. Its time is the device's, from events.
class StageQueue {
 public:
  struct TimedSpan {
    std::shared_ptr<const devices::Event> begin;
    std::shared_ptr<const devices::Event> end;
  };

  StageQueue(devices::Device& device, StageClock clock);

  [[nodiscard]] devices::Queue& queue() const { return *queue_; }

  template <class Work>
  TimedSpan enqueue(Work work) {
    const trace::Range range(clock_.stage());
    auto begin = queue_->record();
    work();
    return {std::move(begin), queue_->record()};
  }

  /// For one thread at a time, once the queue has passed the span's end.
  void account(const TimedSpan& span, int frames) const;

 private:
  StageClock clock_;
  std::unique_ptr<devices::Queue> queue_;

  /// Ties the device's clock to the host's. It follows the spans, since a GPU gives the time
  /// between two events to only seven digits: from an old origin, spans would seem to overlap.
  mutable std::shared_ptr<const devices::Event> origin_;
  mutable Clock::time_point origin_time_;
};

}  // namespace pulvinar::stream
