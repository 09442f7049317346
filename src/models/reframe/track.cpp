#include "models/reframe/track.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace pulvinar::models {
namespace {

int nearest_even(double value) {
  return 2 * static_cast<int>(std::lround(value / 2));
}

/// The share of the map in each column, or in each row. All are 0 if the map is.
std::vector<double> shares_along(const Grid& map, bool sideways) {
  std::vector<double> shares(sideways ? map.size.width : map.size.height);
  for (int y = 0; y < map.size.height; ++y) {
    for (int x = 0; x < map.size.width; ++x) shares[sideways ? x : y] += map.view()(x, y);
  }
  const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
  for (double& share : shares) share = total > 0 ? share / total : 0;
  return shares;
}

/// How far each share exceeds its neighbourhood's mean: high for a lone subject, 0 where all is
/// even.
std::vector<double> prominences(const std::vector<double>& shares) {
  constexpr int kReach = 6;
  constexpr double kRipple = 0.3;  // In mean shares. Less is no subject.
  const auto count = static_cast<int>(shares.size());
  std::vector<double> above(count);
  for (int i = 0; i < count; ++i) {
    double around = 0;
    for (int j = i - kReach; j <= i + kReach; ++j) around += shares[std::clamp(j, 0, count - 1)];
    above[i] = std::max(0.0, shares[i] - around / (2 * kReach + 1) - kRipple / count);
  }
  return above;
}

/// The weight of attention at `place`, which is -1 and 1 at the crop's edges.
double framing(double place) {
  const double fourth = place * place * place * place;
  return std::max(0.0, 1 - fourth * fourth);
}

/// How likely the crop's edge cuts a subject whose peak is at `place`. A head is wider than its
/// peak.
double edge_cut(double place) {
  constexpr double kMargin = 0.4;
  return std::max(0.0, 1 - std::abs(place - 1) / kMargin);
}

/// Cutting a subject at both edges costs more than leaving one out.
double edge_cut_cost(double before, double after) {
  constexpr double kOneEdgeCost = 1.5;
  constexpr double kBothEdgesCost = 6;
  return kOneEdgeCost * (before + after) + kBothEdgesCost * std::min(before, after);
}

}  // namespace

Track::Track(Size picture, Size crop)
    : sideways_(picture.width - crop.width >= picture.height - crop.height),
      picture_length_(sideways_ ? picture.width : picture.height),
      crop_length_(sideways_ ? crop.width : crop.height) {
  const int travel = (picture_length_ - crop_length_) & ~1;
  const int steps = std::max(2, nearest_even(1.0 * kStopsPerPicture * travel / picture_length_));
  for (int stop = 0; stop <= steps; ++stop) {
    offsets_.push_back(nearest_even(1.0 * travel * stop / steps));
  }
}

int Track::stop_near(double offset) const {
  const auto distance = [&](int each) { return std::abs(each - offset); };
  return static_cast<int>(std::ranges::min_element(offsets_, {}, distance) - offsets_.begin());
}

int Track::shortest_jump() const {
  constexpr double kShareOfCrop = 0.6;
  return 1 + static_cast<int>(kShareOfCrop * kStopsPerPicture * crop_length_ / picture_length_);
}

Point Track::corner_at(double offset) const {
  const auto along = static_cast<float>(offset);
  return sideways_ ? Point{along, 0} : Point{0, along};
}

Gains Track::gains(const Grid& map) const {
  const std::vector<double> shares = shares_along(map, sideways_);
  const std::vector<double> subjects = prominences(shares);
  const double cell = 1.0 * picture_length_ / static_cast<double>(shares.size());
  const double half = crop_length_ / 2.0;
  const double reach = std::max(half, cell);  // A thinner crop would fall between the cells.
  Gains gains;
  for (const int offset : offsets_) {
    double framed = 0;
    double cut_before = 0;
    double cut_after = 0;
    for (int i = 0; i < std::ssize(shares); ++i) {
      const double place = ((i + 0.5) * cell - offset - half) / reach;
      framed += shares[i] * framing(place);
      cut_before += subjects[i] * edge_cut(-place);
      cut_after += subjects[i] * edge_cut(place);
    }
    gains.push_back(static_cast<float>(framed - edge_cut_cost(cut_before, cut_after)));
  }
  return gains;
}

}  // namespace pulvinar::models
