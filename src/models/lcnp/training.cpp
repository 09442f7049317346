#include "models/lcnp/training.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "models/lcnp/recogniser.h"
#include "models/lcnp/replicas.h"

namespace pulvinar::models::lcnp {
namespace {

using kernels::lcnp::Loss;

/// Pictures between two waits for the devices: milliseconds on a GPU, and under a second on a CPU.
constexpr int kRoundPictures = 1024;

/// The paper's rates are for the sum over so many pictures. Larger batches take steps no longer.
constexpr double kPaperBatch = 16;

std::vector<BatchSample> plan_epoch(const Network& network, const Examples& examples, double shift,
                                    Random random) {
  std::vector<BatchSample> samples;
  for (const Example& example : examples.each) {
    samples.push_back({static_cast<int>(samples.size()), network.output_of(example.label),
                       static_cast<float>(random.uniform(-shift, shift)),
                       static_cast<float>(random.uniform(-shift, shift))});
  }
  random.shuffle(samples);
  return samples;
}

/// `done` is the share of the training that is over.
Step step_at(const Shape& shape, const TrainingSchedule& schedule, double done) {
  constexpr double kInitialRateFactor =
      4;  // Rates that will fall can begin higher than fixed ones.
  const double scale = schedule.rate * std::min(1.0, kPaperBatch / schedule.batch) *
                       (schedule.plain ? 1 : kInitialRateFactor * (1 - done));
  Step step{.loss = schedule.plain ? Loss::squared : Loss::cross_entropy};
  for (int layer = 1; layer < shape.layers; ++layer) {
    step.rates[layer] = static_cast<float>(scale * 0.01 * (1 << (shape.layers - layer)));
  }
  step.rates[shape.layers] = static_cast<float>(scale * 0.0001);
  return step;
}

int count_mistakes(const Network& network, const Examples& examples,
                   std::span<const BatchSample> samples, std::span<const float> outputs) {
  const std::size_t each = network.shape.outputs;
  int mistakes = 0;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const Classification classification =
        classification_of(network, outputs.subspan(i * each, each));
    if (classification.label != examples.each[samples[i].picture].label) ++mistakes;
  }
  return mistakes;
}

}  // namespace

bool train_network(Network& network, const Examples& examples, const TrainingSchedule& schedule,
                   const Training& training) {
  const auto count = static_cast<std::int64_t>(examples.each.size());
  const std::int64_t total = count * schedule.epochs;
  std::int64_t shown = 0;
  std::int64_t mistakes = 0;  // In this epoch.
  if (training.resumed) {
    shown = training.resumed->integer("shown", 0, total);
    mistakes = training.resumed->integer("mistakes", 0, count);
    network.weights = open_weights(network.shape, *training.resumed);
  } else {
    network.weights = initial_weights(network.shape, Random(training.seed));
  }

  const int round = round_up(kRoundPictures, schedule.batch);
  Replicas replicas(training.queues, network, examples, schedule.batch, round);
  const auto fetch_weights = [&] {
    network.weights = replicas.weights();
    if (!std::ranges::all_of(network.weights, [](float value) { return std::isfinite(value); })) {
      throw Error("the weights have grown without bound; train with a lower --rate");
    }
  };
  const auto state = [&] {
    fetch_weights();
    TensorFile file;
    file.metadata = {{"shown", std::to_string(shown)}, {"mistakes", std::to_string(mistakes)}};
    store_weights(network.shape, network.weights, file);
    return file;
  };

  training.progress("training", shown, total, "");
  std::vector<BatchSample> plan;
  while (shown < total) {
    const bool stopping = training.stop.stop_requested();
    training.checkpoint(state);
    if (stopping) return false;

    const std::int64_t epoch = shown / count + 1;
    const std::int64_t first = shown % count;
    if (first == 0) mistakes = 0;
    if (first == 0 || plan.empty()) {
      plan = plan_epoch(network, examples, schedule.shift, Random(training.seed, epoch));
    }
    const std::int64_t length = std::min<std::int64_t>(round, count - first);
    const auto samples = std::span(plan).subspan(first, length);
    const std::vector<float> outputs = replicas.learn(samples, [&](int step) {
      const auto before = static_cast<double>(shown + step * schedule.batch);
      return step_at(network.shape, schedule, before / static_cast<double>(total));
    });
    shown += length;
    mistakes += count_mistakes(network, examples, samples, outputs);
    const double error = static_cast<double>(mistakes) / static_cast<double>(first + length);
    training.progress("training", shown, total,
                      fmt::format("epoch {}, {:.2f}% wrong", epoch, 100 * error));
  }
  fetch_weights();
  return true;
}

}  // namespace pulvinar::models::lcnp
