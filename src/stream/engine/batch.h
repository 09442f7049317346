#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include "stream/engine/frame_context.h"

namespace pulvinar::stream {

/// Frames of any streams, as one stage sees them. Each stream's are in order. The batch is complete
/// when the stage's queue has done its work, and nothing that `then` or `defer` asked for is left.
class Batch {
 public:
  struct Entry {
    FrameContext* frame;
    void* state;
    std::exception_ptr failure{};
  };

  /// From each slot that the stage reads to the copy on its device, where there is one.
  using Copies = std::map<SlotId, SlotId>;

  /// `resume` is called, on any thread, when the last deferral ends after `settle` has returned.
  Batch(std::vector<Entry> entries, const LogicalDevice& device, const Copies& copies,
        std::function<void()> resume);

  /// At least 1.
  [[nodiscard]] int size() const { return static_cast<int>(entries_.size()); }
  FrameContext& operator[](int index) const { return *entries_[index].frame; }

  /// What the descriptor's `make_state` has made for that frame's stream.
  template <class State>
  [[nodiscard]] State& state(int index) const {
    return *static_cast<State*>(entries_[index].state);
  }

  /// The same for each frame.
  template <class State>
  [[nodiscard]] std::vector<State*> states() const {
    std::vector<State*> all(size());
    for (int i = 0; i < size(); ++i) all[i] = &state<State>(i);
    return all;
  }

  /// The frames' indices, in one list for each state.
  [[nodiscard]] std::vector<std::vector<int>> by_stream() const;

  /// One frame's pixels, on the stage's device.
  template <class Pixels>
  [[nodiscard]] const Pixels& pixels(int index, Slot<Resident<Pixels>> slot) const {
    const auto copy = copies_.find(slot);
    if (copy != copies_.end()) slot.copy_on = copy->second.copy_on;
    return (*this)[index].get(slot).pixels;
  }

  [[nodiscard]] std::vector<Picture> pictures(const PictureSlot& slot) const;

  /// The planes of all the frames, packed on the stage's device.
  template <class T>
  [[nodiscard]] Planes<const T> planes(const PlaneSlot<T>& slot) const {
    const devices::PlaneBatch<T>& first = pixels(0, slot);
    return {first.data(), first.size(), first.count() * size()};
  }

  /// Gives each frame an equal part of `planes`, which are on the stage's device.
  template <class T>
  void set_planes(const PlaneSlot<T>& slot, const devices::PlaneBatch<T>& planes) const {
    const int each = planes.count() / size();
    for (int i = 0; i < size(); ++i) set_pixels(i, slot, planes.slice(i * each, each));
  }

  template <class Pixels>
  void set_pixels(int index, const Slot<Resident<Pixels>>& slot, Pixels pixels) const {
    (*this)[index].set(slot, {std::move(pixels), &device_});
  }

  /// Runs `step` on a worker once the queue's work so far and all deferrals are over. Unless the
  /// stage is ordered it may have the next batch by then, so `step` must use only this batch. An
  /// ordered stage's step may enqueue more, and call this again.
  void then(std::function<void()> step) { step_ = std::move(step); }

  /// Holds the batch back until the result is called: exactly once, on any thread.
  devices::Queue::Callback defer();

  /// Keeps memory that enqueued work uses for as long as the batch lasts.
  void keep(std::shared_ptr<const void> owner) { kept_.push_back(std::move(owner)); }

  /// Fails one frame's stream, and no other.
  void fail(int index, std::exception_ptr failure) { entries_[index].failure = std::move(failure); }

  // The rest is for the engine.

  [[nodiscard]] std::span<const Entry> entries() const { return entries_; }
  [[nodiscard]] bool has_step() const { return step_ != nullptr; }

  /// Says that the stage has returned. True if no deferral is left; otherwise `resume` follows.
  bool settle();

  /// Runs the step, after which `settle` is due again.
  void run_step();

  [[nodiscard]] std::exception_ptr deferred_failure() const { return failure_; }

 private:
  std::vector<Entry> entries_;
  const LogicalDevice& device_;
  const Copies& copies_;
  std::function<void()> resume_;
  std::function<void()> step_;
  std::vector<std::shared_ptr<const void>> kept_;

  std::atomic<int> holds_ = 1;  ///< The deferrals, and the stage itself while it runs.
  std::mutex mutex_;
  std::exception_ptr failure_;
};

}  // namespace pulvinar::stream
