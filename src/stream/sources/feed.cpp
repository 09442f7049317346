#include "stream/sources/feed.h"

#include <algorithm>
#include <utility>

namespace pulvinar::stream {

Feed::Feed(std::shared_ptr<Analyser> analyser, FeedLimits limits)
    : analyser_(std::move(analyser)), limits_(limits) {}

Feed::~Feed() {
  std::unique_lock lock(mutex_);
  backlog_.clear();
  analysing_ -= analyser_->withdraw(this);
  room_.wait(lock, [&] { return analysing_ == 0; });
}

bool Feed::push(Item item, const std::stop_token& stop, int intervals) {
  std::unique_lock lock(mutex_);
  if (!has_room()) analyser_->hurry();
  if (!room_.wait(lock, stop, [&] { return has_room(); })) return false;
  backlog_.push_back({.item = std::move(item), .history = history_, .intervals = intervals});
  admit_backlog();
  return true;
}

bool Feed::offer(Item item) {
  const std::scoped_lock lock(mutex_);
  backlog_.push_back({.item = std::move(item), .history = history_});
  admit_backlog();
  if (std::ssize(backlog_) <= limits_.backlog) return false;
  drop_oldest();
  return true;
}

void Feed::drop_oldest() {
  constexpr std::ptrdiff_t kMostPassthroughPackets = 1024;  // Many seconds of sound.
  Slot& oldest = backlog_[0];
  Slot& next = backlog_[1];
  if (next.history == oldest.history) next.intervals += oldest.intervals;

  media::PassthroughPackets& kept = oldest.item->frame.passthrough;
  media::PassthroughPackets& own = next.item->frame.passthrough;
  kept.insert(kept.end(), own.begin(), own.end());
  kept.erase(kept.begin(), kept.end() - std::min(kMostPassthroughPackets, std::ssize(kept)));
  own = std::move(kept);
  backlog_.pop_front();
}

void Feed::forget_motion() {
  const std::scoped_lock lock(mutex_);
  history_ = std::make_shared<History>();
}

void Feed::end_run(std::exception_ptr failure) {
  forget_motion();
  const std::scoped_lock lock(mutex_);
  backlog_.push_back({.ready = true, .failure = std::move(failure)});
  admit_backlog();
  analyser_->hurry();
}

std::optional<Item> Feed::take(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (true) {
    ready_.wait(lock, stop, [&] { return !window_.empty() && window_.front().ready; });
    if (stop.stop_requested()) return std::nullopt;
    Slot slot = std::move(window_.front());
    window_.pop_front();
    admit_backlog();
    room_.notify_one();
    if (slot.failure) std::rethrow_exception(slot.failure);
    if (!slot.item || !slot.item->frame.lead_in) return std::move(slot.item);
  }
}

bool Feed::has_room() const {
  return analysing_ < limits_.analysing && std::ssize(window_) < limits_.held;
}

void Feed::admit_backlog() {
  while (!backlog_.empty() && (has_room() || !backlog_.front().item)) {
    Slot& slot = window_.emplace_back(std::move(backlog_.front()));
    backlog_.pop_front();
    if (!slot.item) {
      ready_.notify_one();
      continue;
    }
    ++analysing_;
    analyser_->submit(
        {.luma = std::exchange(slot.item->luma, {}),
         .color = std::exchange(slot.item->color, {}),
         .picture = slot.item->frame.buffer.picture.format.size,
         .history = std::move(slot.history),
         .speed_scale = 1.0F / static_cast<float>(slot.intervals),
         .patient = limits_.patient,
         .sender = this,
         .done = [this, &slot](Analysis found) { complete(slot, std::move(found)); }});
  }
}

void Feed::complete(Slot& slot, Analysis analysis) {
  const std::scoped_lock lock(mutex_);
  slot.failure = analysis.failure;
  slot.item->analysis = std::move(analysis);
  slot.ready = true;
  --analysing_;
  admit_backlog();
  room_.notify_one();
  ready_.notify_one();
}

}  // namespace pulvinar::stream
