#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "stream/analysis/analyser.h"
#include "stream/analysis/workers.h"
#include "stream/placement/balancer.h"

namespace pulvinar::stream {

class Namer;

/// A run's devices: which of them still work, how loaded they are, and the analysers that streams
/// share on them. Thread safe.
class Rig {
 public:
  Rig(std::span<const std::shared_ptr<devices::Device>> devices, const Needs& needs,
      Observers observers);
  ~Rig();

  [[nodiscard]] const Needs& needs() const { return needs_; }
  [[nodiscard]] Balancer& balancer() { return balancer_; }
  [[nodiscard]] Observers observers() const { return observers_; }

  /// Only if the needs have a recogniser.
  [[nodiscard]] Namer& namer() { return *namer_; }

  /// In the order in which they were given.
  [[nodiscard]] Units working_units() const;

  /// The unit of `device`. For null it is the host, which scales and draws what it has decoded.
  [[nodiscard]] const Unit& unit_of(const devices::Device* device) const;

  /// Such as "cuda:0, cuda:1 (NVIDIA A10), cpu (AMD EPYC 7R32)".
  [[nodiscard]] std::string describe() const;

  /// Times the model on each kind of hardware for the balancer, if there is more than one kind.
  void measure_speeds();

  std::shared_ptr<Analyser> analyser(const Site& site, Size size);

  /// Tries each unit with a small task, and retires those that fail it, with a warning.
  void retire_broken_units();

 private:
  void drop_idle_analysers();

  Needs needs_;
  Observers observers_;
  Workers workers_;
  Unit host_;
  std::vector<Unit> units_;
  Balancer balancer_;

  mutable std::mutex health_mutex_;
  Units working_;

  std::mutex analysers_mutex_;
  std::vector<std::shared_ptr<Analyser>> analysers_;  ///< The latest to be asked for is last.
  std::unique_ptr<Namer> namer_;
};

}  // namespace pulvinar::stream
