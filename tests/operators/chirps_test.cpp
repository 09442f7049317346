#include "operators/chirps.h"

#include <numbers>
#include <random>

#include "operators/chirplet_transform.h"
#include "operators/operator_test.h"
#include "reference/operators.h"

namespace pulvinar::operators {
namespace {

/// In cycles and samples.
std::complex<double> glide(int sample, double first_frequency, double rate) {
  return std::polar(1.0, 2 * std::numbers::pi * (first_frequency + rate * sample / 2) * sample);
}

using ChirpletTest = OperatorTest;
ON_EVERY_BACKEND(ChirpletTest);

TEST_P(ChirpletTest, BothWaysEqualTheInnerProducts) {
  std::vector<std::complex<double>> analytic;
  std::vector<float> samples;
  for (int i = 0; i < 200; ++i) {
    samples.push_back(
        analytic.emplace_back(glide(i, 0.1, 5e-4) + 0.5 * glide(i, 0.42, -1e-3)).real());
  }
  const ChirpletGrid grid{64, 16, 19};
  ChirpletTransform transform(context(), samples, grid);
  const auto direct = transform.direct(5, 2);
  const auto wigner = transform.through_wigner(5, 2);
  for (const int i : {0, 1}) {
    const Grid expected = Grid::make(direct.size(), [&](int x, int y) {
      return reference::chirplet_power(analytic, 16 * (5 + i), x / 128.0, (y - 9) * 4.0 / 64 / 64,
                                       64 / 6.0);
    });
    EXPECT_TRUE(test::near(grid_of(direct, i), expected, 0.01));
    EXPECT_TRUE(test::near(grid_of(wigner, i), expected, 0.07));
  }
}

using ChirpsTest = OperatorTest;
ON_CPU_AND_GPU(ChirpsTest);

TEST_P(ChirpsTest, TwoThatCrossInNoiseAreRecovered) {
  constexpr double kRate = 1000;
  std::mt19937 random(1);
  std::normal_distribution<double> noise(0, 0.5);
  std::vector<float> samples;
  for (int i = 0; i < 600; ++i) {
    samples.push_back(1e20 *
                      (5 + (glide(i, 0.1, 4e-4) + glide(i, 0.4, -3e-4)).real() + noise(random)));
  }
  for (const char* method : {"direct", "wigner"}) {
    const auto settings =
        settings_with<ChirpSettings>(kChirpParameters, {{"method", method}, {"least", "0.8"}});
    std::set<bool> rising;
    for (const Chirp& chirp : find_chirps(context(), {samples, kRate}, settings)) {
      rising.insert(chirp.rate > 0);
      EXPECT_NEAR(chirp.rate, chirp.rate > 0 ? 400 : -300, 40) << method;
      EXPECT_NEAR(chirp.frequency, chirp.rate > 0 ? 100 + 400 * chirp.time : 400 - 300 * chirp.time,
                  1.5);
      EXPECT_NEAR(chirp.amplitude, 1e20, 0.4e20);
    }
    EXPECT_EQ(rising.size(), 2) << method;
  }
}

TEST_P(ChirpsTest, SilenceHasNoneAndNonsenseIsRefused) {
  const auto settings = settings_with<ChirpSettings>(kChirpParameters);
  std::vector<float> samples(32, 3);
  EXPECT_THAT(find_chirps(context(), {samples}, settings), testing::IsEmpty());
  EXPECT_THROW(find_chirps(context(), {std::span(samples).first(31)}, settings), UsageError);
  EXPECT_THROW(find_chirps(context(), {samples, 0}, settings), UsageError);
  samples[7] = NAN;
  EXPECT_THROW(find_chirps(context(), {samples}, settings), UsageError);
}

}  // namespace
}  // namespace pulvinar::operators
