#include <cmath>
#include <random>

#include "kernels/kernel_table.h"
#include "reference/lcnp.h"
#include "support/backend_test.h"

namespace pulvinar::kernels {
namespace {

using lcnp::BatchSample;
using lcnp::Loss;

/// A pyramid with random weights, and a mini-batch of random pictures for it.
struct MiniBatch {
  MiniBatch(const lcnp::Shape& shape, Size picture_size, int count) : size(picture_size) {
    std::mt19937 random(1);
    const auto within = [&](double reach) {
      return static_cast<float>((static_cast<double>(random() % 2001) / 1000 - 1) * reach);
    };
    twin.shape = shape;
    for (auto& row : twin.encoding.mix) row = {0.004F, within(0.004), within(0.004), within(0.5)};
    for (float& gain : twin.encoding.edge_gains) gain = 2 + within(1);
    twin.weights.resize(shape.weight_count());
    for (int layer = 1; layer <= shape.layers; ++layer) {
      const int inputs =
          layer < shape.layers ? shape.layer(layer - 1).inputs() : shape.top().neurons();
      for (const auto place : twin.places(layer))
        twin.weights[place] = within(2 / std::sqrt(inputs));
    }
    pixels.resize(size.area() * shape.colors * count);
    for (std::uint8_t& pixel : pixels) pixel = random() % 256;
    for (int i = 0; i < count; ++i) {
      samples.push_back({count - 1 - i, i % (shape.outputs + 1) - 1, within(0.2), within(0.2)});
    }
  }

  [[nodiscard]] std::vector<reference::Grid> picture(const BatchSample& sample) const {
    std::vector grids(twin.shape.colors, reference::Grid(size));
    const std::uint8_t* next = &pixels[sample.picture * twin.shape.colors * size.area()];
    for (reference::Grid& grid : grids) {
      std::copy_n(next, size.area(), grid.values.begin());
      next += size.area();
    }
    return grids;
  }

  [[nodiscard]] double loss(Loss kind) const {
    double sum = 0;
    for (const BatchSample& sample : samples) sum += twin.loss(picture(sample), sample, kind);
    return sum;
  }

  reference::NeuralPyramid twin;
  Size size;
  std::vector<std::uint8_t> pixels;
  std::vector<BatchSample> samples;
};

class NeuralPyramidTest : public test::BackendTest {
 protected:
  struct Outcome {
    std::vector<float> outputs;
    std::vector<float> weights;
  };

  /// Of the first `count` samples, in a pyramid that has just seen all of them.
  Outcome take_step(const MiniBatch& mini_batch, int count, const lcnp::Step& step) {
    const int capacity = static_cast<int>(mini_batch.samples.size());
    const std::vector<float> start(mini_batch.twin.weights.begin(), mini_batch.twin.weights.end());
    const auto weights = upload(start, {static_cast<int>(start.size()), 1});
    const auto pictures = upload(mini_batch.pixels, mini_batch.size);
    const auto samples = upload(mini_batch.samples, {capacity, 1});
    const auto earlier = poisoned({mini_batch.twin.shape.outputs, capacity}, 1);
    const auto outputs = poisoned({mini_batch.twin.shape.outputs, count}, 1);
    const auto pyramid = kernels_for(device()).make_neural_pyramid(
        queue(), mini_batch.twin.shape, mini_batch.twin.encoding, capacity);
    pyramid->forward(weights.data(), pictures.view(), samples.data(), capacity, earlier.data());
    pyramid->learn(weights.data(), samples.data(), capacity, earlier.data(), {});
    pyramid->forward(weights.data(), pictures.view(), samples.data(), count, outputs.data());
    pyramid->learn(weights.data(), samples.data(), count, outputs.data(), step);
    return {download(outputs), download(weights)};
  }

  void expect_twin(const MiniBatch& mini_batch, int count, float keep, Loss loss) {
    const lcnp::Step step{{0, 0.9F, 0.7F, 0.5F, 0.3F}, keep, loss};
    const Outcome got = take_step(mini_batch, count, step);
    const reference::NeuralPyramid& twin = mini_batch.twin;
    std::vector<double> gradient(twin.weights.size());
    auto output = got.outputs.begin();
    for (const BatchSample& sample : std::span(mini_batch.samples).first(count)) {
      for (const double expected : twin.outputs(mini_batch.picture(sample), sample)) {
        ASSERT_NEAR(*output++, expected, 2e-5);
      }
      twin.add_gradient(mini_batch.picture(sample), sample, loss, gradient);
    }
    for (int layer = 1; layer <= twin.shape.layers; ++layer) {
      const auto first = twin.shape.first_weight(layer);
      const auto end =
          layer < twin.shape.layers ? twin.shape.first_weight(layer + 1) : std::ssize(gradient);
      double steepest = 0;
      for (auto i = first; i < end; ++i) steepest = std::max(steepest, std::abs(gradient[i]));
      for (auto i = first; i < end; ++i) {
        const double expected = keep * twin.weights[i] - step.rates[layer] * gradient[i];
        if (std::abs(got.weights[i] - expected) <= 1e-7 + 1e-4 * steepest) continue;
        FAIL() << "weight " << i - first << " into layer " << layer << " is " << got.weights[i]
               << ", not " << expected;
      }
    }
  }
};

TEST_P(NeuralPyramidTest, MatchesItsTwinOnWideRowsOfGrey) {
  expect_twin(MiniBatch({72, 3, 2, 1, 2}, {28, 28}, 2), 1, 1, Loss::cross_entropy);
}

TEST_P(NeuralPyramidTest, MatchesItsTwinInColourWithAnOddTop) {
  expect_twin(MiniBatch({20, 3, 2, 3, 3}, {20, 13}, 5), 5, 0, Loss::squared);
}

TEST_P(NeuralPyramidTest, MatchesItsTwinOnAPartOfALargeBatch) {
  expect_twin(MiniBatch({8, 2, 6, 1, 4}, {3, 8}, 23), 19, 1, Loss::cross_entropy);
}

TEST_P(NeuralPyramidTest, MatchesItsTwinWithNoHiddenLayer) {
  expect_twin(MiniBatch({17, 1, 2, 3, 1}, {1, 1}, 2), 2, 1, Loss::squared);
}

TEST_P(NeuralPyramidTest, GradientsAgreeWithFiniteDifferences) {
  MiniBatch mini_batch({16, 3, 2, 1, 3}, {11, 11}, 2);
  for (const Loss loss : {Loss::cross_entropy, Loss::squared}) {
    const std::vector<float> descent = take_step(mini_batch, 2, {{0, 1, 1, 1}, 0, loss}).weights;
    for (int layer = 1; layer <= 3; ++layer) {
      const std::vector<std::ptrdiff_t> places = mini_batch.twin.places(layer);
      for (std::size_t i = 0; i <= 5; ++i) {  // From a corner's first weight to the last bias.
        constexpr double kNudge = 1e-5;
        const std::ptrdiff_t place = places[i * (places.size() - 1) / 5];
        double& weight = mini_batch.twin.weights[place];
        weight += kNudge;
        const double higher = mini_batch.loss(loss);
        weight -= 2 * kNudge;
        const double slope = (higher - mini_batch.loss(loss)) / (2 * kNudge);
        weight += kNudge;
        EXPECT_NEAR(-descent[place], slope, 1e-6 + 1e-3 * std::abs(slope)) << "layer " << layer;
      }
    }
  }
}

TEST_P(NeuralPyramidTest, APicturesOutputsOweNothingToItsBatch) {
  MiniBatch mini_batch({16, 3, 2, 3, 2}, {16, 16}, 11);
  const std::vector<float> together = take_step(mini_batch, 11, {}).outputs;
  std::ranges::reverse(mini_batch.samples);
  EXPECT_EQ(take_step(mini_batch, 1, {}).outputs, std::vector(together.end() - 2, together.end()));
}

ON_EVERY_BACKEND(NeuralPyramidTest);

}  // namespace
}  // namespace pulvinar::kernels
