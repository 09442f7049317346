#include "models/svm/whitening.h"

#include <gmock/gmock.h>

#include "core/error.h"
#include "models/recognition/random.h"
#include "models/svm/linear_svm.h"

namespace pulvinar::models {
namespace {

constexpr int kWhitenedLength = 100;

/// All features rise and fall together, by far more than a class's own few stand out.
FeatureVectors swaying_vectors(int classes, int each, std::uint64_t seed) {
  Random random(seed);
  FeatureVectors vectors{kWhitenedLength, {}, {}};
  for (int i = 0; i < classes * each; ++i) {
    const int label = vectors.labels.emplace_back(i / each);
    const double sway = 5 * random.normal();
    for (int k = 0; k < kWhitenedLength; ++k) {
      const double own = k % 10 == label ? 2 : 0;
      vectors.values.push_back(static_cast<float>(sway + own + random.normal()));
    }
  }
  return vectors;
}

Whitening whitening_of(std::span<const float> values, int length = kWhitenedLength) {
  return Whitening::fit({&values, 1}, length);
}

std::vector<float> whitened(const Whitening& whitening, std::vector<float> values) {
  whitening.apply(values);
  return values;
}

TEST(WhiteningTest, ShrinksTheCommonSwayToFourFeaturesWorthAndLeavesTheRest) {
  const Whitening whitening = whitening_of(swaying_vectors(1, 500, 1).values);
  // The sway has 25 of every 26 parts of the variance, and keeps 4 of 100.
  EXPECT_THAT(whitened(whitening, std::vector<float>(kWhitenedLength, 1)),
              testing::Each(testing::FloatNear(0.204F, 0.04F)));
  std::vector<float> across(kWhitenedLength);
  across[3] = 1;
  across[4] = -1;
  EXPECT_THAT(whitened(whitening, across), testing::Pointwise(testing::FloatNear(1e-3F), across));
}

TEST(WhiteningTest, LeavesAloneWhatIsTooFewTooShortOrAllAlike) {
  const std::vector<float> some = swaying_vectors(1, 2, 1).values;
  for (const Whitening& whitening :
       {whitening_of(std::span(some).first(kWhitenedLength)), whitening_of(some),
        whitening_of(some, 1), whitening_of(std::vector<float>(9UL * kWhitenedLength))}) {
    EXPECT_EQ(whitened(whitening, some), some);
  }
}

TEST(WhiteningTest, AnSvmKeepsItThroughItsFileAndANewClass) {
  const LinearSvm trained = LinearSvm::train(swaying_vectors(4, 12, 1), 4, {.whitened = true});
  TensorFile file;
  trained.store(file);
  ASSERT_TRUE(file.tensors.contains("svm.gains"));
  const LinearSvm opened = LinearSvm::open(file, 4, kWhitenedLength);
  const FeatureVectors unseen = swaying_vectors(5, 10, 2);
  EXPECT_EQ(opened.classify(std::span(unseen.values).last(kWhitenedLength))[0].scores,
            trained.classify(unseen.values).back().scores);

  const std::vector<float> lessons = swaying_vectors(5, 12, 3).values;
  const LinearSvm taught = opened.with_class(4, std::span(lessons).last(12UL * kWhitenedLength));
  int right = 0;
  for (int i = 0; const Classification& classification : taught.classify(unseen.values)) {
    right += classification.known && classification.label == unseen.labels[i] ? 1 : 0;
    ++i;
  }
  EXPECT_GE(right, 45);
}

TEST(WhiteningTest, RefusesADamagedFile) {
  TensorFile sound;
  whitening_of(swaying_vectors(1, 50, 1).values).store(sound);
  for (const char* name : {"svm.gains", "svm.directions"}) {
    TensorFile file = sound;
    file.tensors.at(name).values[0] = 3e38F;
    EXPECT_THROW(Whitening::open(file, kWhitenedLength), Error) << name;
    file.tensors.erase(name);
    EXPECT_THROW(Whitening::open(file, kWhitenedLength), Error) << name;
  }
}

}  // namespace
}  // namespace pulvinar::models
