#pragma once

#include <functional>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "devices/collective.h"
#include "kernels/lcnp/neural_pyramid.h"
#include "models/lcnp/network.h"
#include "models/recognition/recogniser.h"

namespace pulvinar::models::lcnp {

using kernels::lcnp::BatchSample;
using kernels::lcnp::Step;

/// Data-parallel training: each device has a copy of the network and of the examples. Each takes
/// part of every mini-batch, and after each step all have the same weights.
class Replicas {
 public:
  /// `most_samples` is the most that one call of `learn` will get.
  Replicas(Queues queues, const Network& network, const Examples& examples, int batch,
           int most_samples);

  /// Takes a step for each mini-batch of `samples` in turn, at the rates that `step_for` gives for
  /// its number, and then waits. Returns the outputs for each sample, from before its step.
  std::vector<float> learn(std::span<const BatchSample> samples,
                           const std::function<Step(int)>& step_for);

  [[nodiscard]] std::vector<float> weights() const;

 private:
  struct Replica {
    devices::Queue* queue;
    devices::PlaneBatch<std::uint8_t> pictures;
    devices::PlaneBatch<float> weights;
    devices::PlaneBatch<BatchSample> samples;
    devices::PlaneBatch<float> outputs;
    std::unique_ptr<kernels::NeuralPyramid> pyramid;  ///< Last: its destructor waits for the queue.
  };

  /// The first sample and the count for `rank`, in the mini-batch that begins at `start`.
  [[nodiscard]] std::pair<int, int> share_of(int rank, int start, int total) const;

  void take_step(int start, int total, const Step& step);

  int batch_;
  int outputs_;
  std::vector<Replica> replicas_;
  std::vector<float*> all_weights_;
  std::unique_ptr<devices::Collective> collective_;  ///< Null for one device.
};

}  // namespace pulvinar::models::lcnp
