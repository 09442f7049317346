#pragma once

#include <complex>
#include <span>

#include "reference/grid.h"

namespace pulvinar::reference {

/// 255 on 0, of whole grey levels. The limits are on the magnitude of Sobel's gradient.
Grid canny(const Grid& grey, double low, double high, bool smooth);

/// The whole disparity that is cheapest for each pixel, over the four paths.
Grid semi_global_winners(const Grid& left, const Grid& right, int most);

/// Along the line through (`column`, the middle row) that moves `slope` columns a row.
double slant_sum(const Grid& plane, double column, double slope);

/// The squared inner product with a chirplet whose envelope sums to 1. Units are samples.
double chirplet_power(std::span<const std::complex<double>> signal, double time, double frequency,
                      double rate, double deviation);

}  // namespace pulvinar::reference
