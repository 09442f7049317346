#include "step_channel.h"

#include <set>
#include <utility>

#include "pulvinar/error.h"

namespace pulvinar::python {
namespace {

std::mutex channels_mutex;
std::set<StepChannel*> live_channels;

}  // namespace

StepChannel::StepChannel() {
  const std::lock_guard lock(channels_mutex);
  live_channels.insert(this);
}

StepChannel::~StepChannel() {
  const std::lock_guard lock(channels_mutex);
  live_channels.erase(this);
}

std::vector<std::string> StepChannel::process(const RgbPictures& pictures,
                                              const std::vector<Result>& results) {
  const std::lock_guard turn(turn_);
  std::unique_lock lock(mutex_);
  batch_ = Batch{pictures, results};
  changed_.notify_all();
  changed_.wait(lock, [&] { return closed_ || answer_; });
  batch_.reset();
  if (!answer_) throw Error("it was stopped");
  Answer given = *std::exchange(answer_, std::nullopt);
  if (!given.error.empty()) throw Error(given.error);
  return std::move(given.findings);
}

std::optional<StepChannel::Batch> StepChannel::take() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return closed_ || batch_; });
  if (closed_) return std::nullopt;
  return std::exchange(batch_, std::nullopt);
}

void StepChannel::answer(std::vector<std::string> findings, std::string error) {
  const std::lock_guard lock(mutex_);
  if (!closed_) answer_ = Answer{std::move(findings), std::move(error)};
  changed_.notify_all();
}

void StepChannel::close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  changed_.notify_all();
}

void StepChannel::close_all() {
  const std::lock_guard lock(channels_mutex);
  for (StepChannel* channel : live_channels) channel->close();
}

}  // namespace pulvinar::python
