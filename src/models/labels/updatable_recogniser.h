#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <utility>

#include "models/recognition/recogniser.h"

namespace pulvinar::models {

/// A recogniser that can learn new classes while streams use it. Thread safe.
class UpdatableRecogniser {
 public:
  explicit UpdatableRecogniser(std::shared_ptr<const Recogniser> first)
      : current_(std::move(first)) {}

  /// Does not wait for `learn`.
  [[nodiscard]] std::shared_ptr<const Recogniser> current() const {
    const std::scoped_lock lock(mutex_);
    return current_;
  }

  /// As Recogniser::with_class. Calls run one at a time, so that no update is lost.
  void learn(const std::string& name, std::span<const Example> examples, Queues queues) {
    const std::scoped_lock updating(update_mutex_);
    std::shared_ptr<const Recogniser> updated = current()->with_class(name, examples, queues);
    const std::scoped_lock lock(mutex_);
    current_.swap(updated);
  }

 private:
  std::mutex update_mutex_;
  mutable std::mutex mutex_;
  std::shared_ptr<const Recogniser> current_;
};

}  // namespace pulvinar::models
