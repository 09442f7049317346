#include "models/svm/linear_svm.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "models/recognition/random.h"
#include "models/svm/pair_solver.h"

namespace pulvinar::models {
namespace {

/// Normal clouds of variance 1. That of class k is moved by `apart` along axis k.
FeatureVectors clouds(int classes, int each, int length, float apart, std::uint64_t seed) {
  Random random(seed);
  FeatureVectors vectors{length, {}, {}};
  for (int i = 0; i < classes * each; ++i) {
    vectors.labels.push_back(i % classes);
    for (int axis = 0; axis < length; ++axis) {
      vectors.values.push_back(static_cast<float>(random.normal()) +
                               (axis == i % classes ? apart : 0));
    }
  }
  return vectors;
}

double share_right(const LinearSvm& svm, const FeatureVectors& vectors) {
  int right = 0;
  for (int i = 0; const Classification& classification : svm.classify(vectors.values)) {
    right += classification.label == vectors.labels[i++] ? 1 : 0;
  }
  return right / static_cast<double>(vectors.labels.size());
}

TEST(PairSolver, FindsTheWidestMargin) {
  const std::vector<float> first{3, 0, 5, 1};
  const std::vector<float> second{1, 0, -2, 1};
  const PairSolution solution = solve_pair(rows_of(first, 2), rows_of(second, 2), 2, 100);
  // The line x = 2, held by the nearest point on either side.
  EXPECT_THAT(solution.weights, testing::Pointwise(testing::FloatNear(1e-3), {0.5, 0.0, 0.5, 0.0}));
  EXPECT_NEAR(solution.bias, -2, 1e-3);
}

TEST(PairSolver, MeetsTheConditionsOfTheOptimumWhenItTakesRounds) {
  constexpr int kEach = 600;
  const FeatureVectors vectors = clouds(2, kEach, 3, 3, 1);
  std::vector<const float*> rows = rows_of(vectors.values, 3);
  std::ranges::stable_partition(
      rows, [&](const float* row) { return (row - vectors.values.data()) % 6 == 0; });
  const PairSolution solution =
      solve_pair(std::span(rows).first(kEach), std::span(rows).last(kEach), 3, 1);

  std::array<double, 3> normal{};
  const auto sign = [&](int i) { return i < kEach ? 1 : -1; };
  for (int i = 0; i < 2 * kEach; ++i) {
    for (int axis = 0; axis < 3; ++axis)
      normal[axis] += sign(i) * solution.weights[i] * rows[i][axis];
  }
  for (int i = 0; i < 2 * kEach; ++i) {
    const double margin =
        sign(i) * std::inner_product(normal.begin(), normal.end(), rows[i], double{solution.bias});
    ASSERT_TRUE(solution.weights[i] > 0.999 || margin > 0.98) << i;
    ASSERT_TRUE(solution.weights[i] == 0 || margin < 1.02) << i;
  }
}

TEST(LinearSvm, TellsClassesApartByNormalsAndByExemplars) {
  // Three classes have fewer pairs than exemplars, and twelve have more.
  for (const auto& [classes, each] : {std::pair{3, 20}, {12, 4}}) {
    const LinearSvm svm = LinearSvm::train(clouds(classes, each, 14, 12, 1), classes);
    EXPECT_GT(share_right(svm, clouds(classes, 10, 14, 12, 2)), 0.95) << classes;
  }
}

TEST(LinearSvm, IgnoresTheScaleOfAFeatureAndSurvivesWildOnes) {
  const auto corrupted = [](FeatureVectors vectors) {
    for (std::size_t i = 0; i < vectors.values.size(); i += 6) {
      vectors.values[i] *= 1e-6F;
      vectors.values[i + 2] *= 1e30F;
      vectors.values[i + 3] = 7;
      vectors.values[i + 4] = NAN;
      vectors.values[i + 5] = i % 4 == 0 ? INFINITY : -INFINITY;
    }
    return vectors;
  };
  const LinearSvm svm = LinearSvm::train(corrupted(clouds(3, 20, 6, 8, 1)), 3);
  EXPECT_GT(share_right(svm, corrupted(clouds(3, 20, 6, 8, 2))), 0.95);
  TensorFile file;
  svm.store(file);
  EXPECT_NO_THROW(write_safetensors(file, [](std::string_view) {}));
}

TEST(LinearSvm, IsAboutAsConfidentAsItIsRight) {
  const LinearSvm svm = LinearSvm::train(clouds(4, 60, 6, 1.5F, 1), 4);
  const FeatureVectors unseen = clouds(4, 200, 6, 1.5F, 2);
  double confidence = 0;
  for (const Classification& classification : svm.classify(unseen.values))
    confidence += classification.confidence / 800;
  const double accuracy = share_right(svm, unseen);
  EXPECT_THAT(accuracy, testing::AllOf(testing::Gt(0.6), testing::Lt(0.8)));
  EXPECT_NEAR(confidence, accuracy, 0.1);
}

TEST(LinearSvm, KnowsItsOwnClassesAndNoStranger) {
  const LinearSvm svm = LinearSvm::train(clouds(3, 30, 8, 10, 1), 3);
  const FeatureVectors unseen = clouds(4, 20, 8, 10, 2);
  std::array<int, 4> known{};
  for (int i = 0; const Classification& classification : svm.classify(unseen.values)) {
    known[unseen.labels[i++]] += classification.known ? 1 : 0;
  }
  EXPECT_THAT(known, testing::ElementsAre(testing::Ge(19), testing::Ge(19), testing::Ge(19), 0));
}

TEST(LinearSvm, GivesAVectorTheSameClassificationInAnyBatch) {
  const LinearSvm svm = LinearSvm::train(clouds(8, 3, 37, 3, 1), 8);
  const FeatureVectors unseen = clouds(8, 13, 37, 3, 2);
  const std::vector<Classification> together = svm.classify(unseen.values);
  for (std::size_t i = 0; i < together.size(); ++i) {
    const Classification alone = svm.classify(std::span(unseen.values).subspan(i * 37, 37)).at(0);
    ASSERT_EQ(alone.scores, together[i].scores);
    ASSERT_EQ(alone.confidence, together[i].confidence);
  }
}

TEST(LinearSvm, KeepsOnlyAFewOfManyExamples) {
  TensorFile file;
  LinearSvm::train(clouds(2, 400, 3, 6, 1), 2).store(file);
  EXPECT_LT(file.tensor("svm.exemplars", {-1, 3}).shape[0], 160);
  EXPECT_GT(share_right(LinearSvm::open(file, 2, 3), clouds(2, 100, 3, 6, 2)), 0.98);
}

}  // namespace
}  // namespace pulvinar::models
