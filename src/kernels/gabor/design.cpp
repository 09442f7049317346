#include "kernels/gabor/design.h"

#include <cmath>
#include <numbers>

namespace pulvinar::kernels::gabor {
namespace {

using std::numbers::pi;

constexpr double kPhotoreceptorSigma = 1 / pi;
constexpr double kHorizontalCellSigma = 0.96;
constexpr double kFinestFrequency = 0.25;
constexpr double kRelativeBandwidth = 0.3264;

bool has_only_small_factors(int value) {
  for (const int factor : {2, 3, 5}) {
    while (value % factor == 0) value /= factor;
  }
  return value == 1;
}

int padded_length(int length) {
  int quarter = std::max(4, ceil_div(length, 4));
  while (!has_only_small_factors(quarter)) ++quarter;
  return 4 * quarter;
}

std::vector<float> border_mask(int length) {
  std::vector<float> mask(length);
  for (int i = 1; i + 1 < length; ++i) {
    mask[i] = static_cast<float>(1 - std::pow(2.0 * i / (length - 1) - 1, 8));
  }
  return mask;
}

WindowAxis window_axis(int padded, int length, double centre, double sigma) {
  // Smaller gains change nothing, and would lead to slow subnormal numbers.
  constexpr double kNegligible = 1e-6;
  constexpr double kRounding = 0.26;  // Centres fall on quarters, so this avoids ties in rounding.
  const auto photoreceptors = gaussian_taps<1>(kPhotoreceptorSigma).at;
  WindowAxis axis{static_cast<int>(std::floor(centre * padded + kRounding)) - length / 2, {}};
  for (int i = 0; i < length; ++i) {
    const double frequency = static_cast<double>(axis.first + i) / padded;
    const double gabor = std::exp(-0.5 * std::pow((frequency - centre) / sigma, 2));
    // The photoreceptors' blur and the transforms' scale cost nothing here.
    const double blur = photoreceptors[0] + 2 * photoreceptors[1] * std::cos(2 * pi * frequency);
    axis.gains.push_back(gabor < kNegligible ? 0 : static_cast<float>(gabor * blur / padded));
  }
  return axis;
}

}  // namespace

Design::Design(Size frame_size)
    : frame(frame_size),
      padded{padded_length(frame.width), padded_length(frame.height)},
      half(padded.decimated(2)),
      quarter(padded.decimated(4)),
      horizontal_cells(gaussian_taps<kRetinaRadius>(kHorizontalCellSigma)),
      column_mask(border_mask(frame.width)),
      row_mask(border_mask(frame.height)) {
  for (int filter = 0; filter < kFilters; ++filter) {
    const double frequency = std::ldexp(kFinestFrequency, filter / kOrientations - (kBands - 1));
    const double angle = pi * (filter % kOrientations) / kOrientations;
    const double sigma = kRelativeBandwidth * frequency;
    const Size size = filter < kCoarseFilters ? quarter : half;
    windows[filter] = {window_axis(padded.width, size.width, frequency * std::cos(angle), sigma),
                       window_axis(padded.height, size.height, frequency * std::sin(angle), sigma)};
  }
}

}  // namespace pulvinar::kernels::gabor
