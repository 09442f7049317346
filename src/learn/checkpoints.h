#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "models/files/safetensors.h"

namespace pulvinar::learn {

/// The file in which one training run keeps its state. It is replaced atomically.
class Checkpoints {
 public:
  using Seconds = std::chrono::duration<double>;

  /// `run` is a fingerprint of all that the model depends on. An empty `path` keeps nothing.
  Checkpoints(std::filesystem::path path, std::uint64_t run, Seconds interval);

  /// Loads the checkpoint of an earlier attempt at this run. Any other file there is an Error,
  /// unless it may be overwritten.
  [[nodiscard]] std::optional<models::TensorFile> resume(bool overwrite);

  /// Writes `state` if that is `urgent`, or if it is time. A failure is only a warning, as the
  /// training can go on.
  void offer(const std::function<models::TensorFile()>& state, bool urgent);

  /// Whether the file holds a state of this run.
  [[nodiscard]] bool can_resume() const { return can_resume_; }
  [[nodiscard]] Seconds time_spent() const { return time_spent_; }

  void remove();

 private:
  using Clock = std::chrono::steady_clock;

  std::filesystem::path path_;
  std::string run_;
  Seconds interval_;
  Clock::time_point last_ = Clock::now();
  Seconds last_cost_{0};
  Seconds time_spent_{0};
  bool can_resume_ = false;
};

}  // namespace pulvinar::learn
