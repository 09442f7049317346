#include "operators/lines.h"

#include <numbers>
#include <random>

#include "operators/operator_test.h"
#include "reference/operators.h"

namespace pulvinar::operators {
namespace {

using kernels::Peak;

using TransformsTest = OperatorTest;
ON_EVERY_BACKEND(TransformsTest);

TEST_P(TransformsTest, SlantsEqualTheirTwin) {
  for (const Size size : {Size{1, 1}, {2, 3}, {37, 21}}) {
    const std::array planes{reference::texture(size, 1), reference::texture(size, 2)};
    const auto source = upload_grids(planes);
    const auto weights = upload(std::vector(size.height, 0.5F), {size.height, 1});
    const kernels::lines::Slants slants{size.height, size.height, 11, 0.25F, 4, weights.data()};
    const auto sums = context().take<float>({size.width + 8, 11}, 2);
    context().kernels().sum_slants(context().space(), source[0], slants, sums.view());
    for (const int i : {0, 1}) {
      const Grid expected = Grid::make(sums.size(), [&](int x, int y) {
        return slant_sum(planes[i], x - 4, (y - 5) * 0.25) / 2;
      });
      EXPECT_TRUE(test::near(grid_of(sums, i), expected, 0.01));
    }
  }
}

TEST_P(TransformsTest, EachEdgePixelVotesInTheRowsNearItsDirection) {
  namespace hough = kernels::lines;
  const Size size{45, 11};
  const hough::HoughPlane plane{22, 5, 25, 3};
  std::vector<hough::Normal> normals;
  for (int row = 0; row < plane.size().height; ++row) {
    const double angle = (row - 1) * std::numbers::pi / 360;
    normals.push_back(
        {static_cast<int>(32768 * std::cos(angle)), static_cast<int>(32768 * std::sin(angle))});
  }
  std::vector<std::uint8_t> directions(size.area());
  Grid expected(plane.size());
  for (int i = 0; i < size.area(); i += 2) {
    directions[i] = 1 + i * 7 / 2 % 240;
    for (int row = 0; row < plane.size().height; ++row) {
      if (std::abs(std::remainder((row - 1) / 2.0 - 1.5 * (directions[i] - 1), 180)) > 12) continue;
      const int distance = (i % 45 - 22) * normals[row].x + (i / 45 - 5) * normals[row].y;
      expected(25 + static_cast<int>(std::floor(distance / 32768.0 + 0.5)), row) += 1;
    }
  }
  const auto table = context().upload(normals);
  const auto source = upload(directions, size);
  const auto votes = poisoned(plane.size(), 1);
  context().kernels().cast_votes(context().space(), source.view(), plane, table.data(),
                                 votes.view());
  EXPECT_TRUE(test::near(grid_of(votes), expected, 0));
}

TEST_P(TransformsTest, PeaksAreTheHighestMaximaInOrder) {
  std::mt19937 random(1);
  const Grid plane = Grid::make({131, 90}, [&](int, int) { return random() % 50; });
  std::vector<std::array<int, 3>> maxima;  // Less the height, then y and x.
  for (int y = 2; y < 88; ++y) {
    for (int x = 2; x < 129; ++x) {
      bool highest = plane(x, y) > 30;
      for (int i = 0; i < 9; ++i)
        highest &= plane(x, y) >= plane(x + i % 3 - 1, y + i / 3 - 1) + (i < 4);
      if (highest) maxima.push_back({-static_cast<int>(plane(x, y)), y, x});
    }
  }
  std::ranges::sort(maxima);
  const auto planes = upload_grids(std::array{plane, reference::flat(plane.size, 40)});
  for (const int wanted : {1, 300, 2000}) {
    const auto room = context().take<Peak>({wanted, 2});
    context().kernels().pick_peaks(context().space(), planes.view(), {30, 2}, room[0]);
    const std::vector<Peak> peaks = context().download(room);
    for (int i = 0; i < 2 * wanted; ++i) {
      const bool exists = i < std::min<int>(wanted, maxima.size());
      ASSERT_EQ(peaks[i].height, exists ? -maxima[i][0] : 0) << i;
      if (!exists) continue;
      ASSERT_NEAR(peaks[i].y, maxima[i][1], 1);
      ASSERT_NEAR(peaks[i].x, maxima[i][2], 1);
    }
  }
}

using LinesTest = OperatorTest;
ON_CPU_AND_GPU(LinesTest);

TEST_P(LinesTest, DrawnLinesInNoiseAreFoundWithinAPixelAndADegree) {
  struct Drawn {
    double degrees, distance, width, contrast;
  };
  const std::array<std::vector<Drawn>, 2> scenes{
      {{{0, 60.3, 1, 90}, {90, 40, 2, -90}, {45, 120, 3, 90}},
       {{179.6, -101, 3, -90}, {17, 70, 1, 90}, {128, 5, 2, 90}}}};
  const auto off = [](const Drawn& line, Point point) {
    const double angle = line.degrees * std::numbers::pi / 180;
    return std::abs(point.x * std::cos(angle) + point.y * std::sin(angle) - line.distance);
  };
  std::mt19937 random(1);
  std::vector<Picture> pictures;
  for (const auto& scene : scenes) {
    pictures.push_back(grey_picture(Grid::make({200, 150}, [&](int x, int y) {
      double grey = 128 + static_cast<int>(random() % 61) - 30;
      for (const Drawn& line : scene) {
        grey += line.contrast *
                std::clamp(line.width / 2 + 0.5 - off(line, {x + 0.5F, y + 0.5F}), 0.0, 1.0);
      }
      return grey;
    })));
  }
  for (const char* method : {"hough", "radon"}) {
    const auto settings = settings_with<LineSettings>(
        kLineParameters, {{"method", method}, {"length", "0.6"}, {"contrast", "12"}});
    const auto found = find_lines(context(), pictures, settings);
    for (const int i : {0, 1}) {
      EXPECT_EQ(found[i].size(), 3) << method << i;
      for (const Drawn& line : scenes[i]) {
        EXPECT_TRUE(std::ranges::any_of(found[i],
                                        [&](const Line& got) {
                                          return std::abs(std::remainder(got.angle - line.degrees,
                                                                         180)) < 1 &&
                                                 off(line, got.start) < 1 && off(line, got.end) < 1;
                                        }))
            << method << " " << line.degrees;
      }
    }
  }
}

TEST_P(LinesTest, ABarIsItsMiddleOrItsTwoEdgesAndNeverATiltBetweenThem) {
  for (int width = 1; width <= 10; ++width) {
    const Picture picture = grey_picture(
        Grid::make({60, 300}, [&](int x, int) { return x >= 20 && x < 20 + width ? 220 : 100; }));
    const auto found =
        find_lines(context(), {&picture, 1}, settings_with<LineSettings>(kLineParameters))[0];
    ASSERT_EQ(found.size(), width < 5 ? 1 : 2) << width;
    for (const Line& line : found) {
      EXPECT_NEAR(line.angle, 0, 0.01) << width;
      EXPECT_NEAR(std::abs(line.distance - 20 - width / 2.0), width < 5 ? 0 : width / 2.0, 0.6)
          << width;
    }
  }
}

TEST_P(LinesTest, FlatAndTinyPicturesHaveNone) {
  for (const Size size : {Size{1, 1}, {2, 3}, {1, 19}, {40, 30}}) {
    const Picture picture = grey_picture(reference::flat(size, 90));
    for (const char* method : {"hough", "radon"}) {
      EXPECT_THAT(find_lines(context(), {&picture, 1},
                             settings_with<LineSettings>(kLineParameters, {{"method", method}}))[0],
                  testing::IsEmpty());
    }
  }
}

}  // namespace
}  // namespace pulvinar::operators
