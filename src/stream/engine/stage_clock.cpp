#include "stream/engine/stage_clock.h"

namespace pulvinar::stream {

StageClock::StageClock(Observers observers, std::string stage, std::string device,
                       std::optional<int> stream)
    : observers_(observers),
      device_(std::move(device)),
      track_(std::make_shared<trace::Track>(trace::Track{
          stream ? "stream " + std::to_string(*stream) : device_, std::move(stage)})) {}

void StageClock::add(Clock::time_point begin, double seconds, int frames) const {
  observers_.monitor.add_time(track_->stage, device_, frames, seconds);
  if (observers_.timeline != nullptr) observers_.timeline->add({track_, begin, seconds, frames});
}

StageQueue::StageQueue(devices::Device& device, StageClock clock)
    : clock_(std::move(clock)), queue_(device.make_queue()), origin_(queue_->record()) {
  origin_->wait();
  origin_time_ = Clock::now();
}

void StageQueue::account(const TimedSpan& span, int frames) const {
  const Clock::time_point begin = origin_time_ + to_duration(span.begin->seconds_since(*origin_));
  const double seconds = span.end->seconds_since(*span.begin);
  clock_.add(begin, seconds, frames);
  origin_ = span.end;
  origin_time_ = begin + std::chrono::ceil<Clock::duration>(std::chrono::duration<double>(seconds));
}

}  // namespace pulvinar::stream
