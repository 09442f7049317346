#include "stream/engine/batch.h"

namespace pulvinar::stream {

Batch::Batch(std::vector<Entry> entries, const LogicalDevice& device, const Copies& copies,
             std::function<void()> resume)
    : entries_(std::move(entries)), device_(device), copies_(copies), resume_(std::move(resume)) {}

std::vector<std::vector<int>> Batch::by_stream() const {
  std::map<void*, std::size_t> places;
  std::vector<std::vector<int>> streams;
  for (int index = 0; index < size(); ++index) {
    const auto [place, is_new] = places.try_emplace(entries_[index].state, streams.size());
    if (is_new) streams.emplace_back();
    streams[place->second].push_back(index);
  }
  return streams;
}

std::vector<Picture> Batch::pictures(const PictureSlot& slot) const {
  std::vector<Picture> all(size());
  for (int index = 0; index < size(); ++index) all[index] = pixels(index, slot).picture;
  return all;
}

devices::Queue::Callback Batch::defer() {
  ++holds_;
  return [this](std::exception_ptr failure) {
    if (failure) {
      const std::scoped_lock lock(mutex_);
      failure_ = std::move(failure);
    }
    // A copy, since the batch may be gone before the call returns.
    if (settle()) std::function<void()>{resume_}();
  };
}

bool Batch::settle() {
  return --holds_ == 0;
}

void Batch::run_step() {
  holds_ = 1;
  std::exchange(step_, nullptr)();
}

}  // namespace pulvinar::stream
