#include "models/expression/graph.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

namespace pulvinar::models::expression {
namespace {

using kernels::expression::Arithmetic;
using kernels::expression::Distance;
using kernels::expression::Extreme;
using kernels::expression::Filter;
using kernels::expression::Weights;

/// A Gaussian that keeps a flat image as it is, or its derivative, which gives a ramp's slope.
Weights gaussian_weights(int sigma, bool derivative) {
  Weights weights{.radius = 3 * sigma, .mirror = derivative ? -1.F : 1.F};
  const auto at = [&](double d) {
    return (derivative ? d : 1) * std::exp(-0.5 * d * d / (sigma * sigma));
  };
  double gain = 0;
  for (int d = -weights.radius; d <= weights.radius; ++d) gain += (derivative ? d : 1) * at(d);
  for (int d = 0; d <= weights.radius; ++d) weights.at[d] = static_cast<float>(at(d) / gain);
  return weights;
}

template <class Holds>
Extreme dilation_by(int radius, Holds holds) {
  Extreme extreme{.radius = radius};
  for (int y = -radius; y <= radius; ++y) {
    for (int x = -radius; x <= radius; ++x) {
      if (!holds(std::abs(x), std::abs(y))) continue;
      extreme.offsets[extreme.count++] = {static_cast<std::int8_t>(x), static_cast<std::int8_t>(y)};
    }
  }
  return extreme;
}

Extreme disk() {
  return dilation_by(2, [](int x, int y) { return x + y < 4; });
}

Extreme square() {
  return dilation_by(2, [](int, int) { return true; });
}

Extreme diamond(int radius = 2) {
  return dilation_by(radius, [&](int x, int y) { return x + y <= radius; });
}

Extreme eroding(Extreme shape) {
  shape.greatest = false;
  return shape;
}

kernels::expression::Convolution convolution_by(const std::vector<std::vector<float>>& weights) {
  const int down = static_cast<int>(weights.size()) / 2;
  const int across = static_cast<int>(weights[0].size()) / 2;
  kernels::expression::Convolution convolution{std::max(down, across), {}};
  for (int y = -down; y <= down; ++y) {
    for (int x = -across; x <= across; ++x) {
      const float weight = weights[y + down][x + across];
      if (weight == 0) continue;
      convolution.taps.push_back(
          {{static_cast<std::int8_t>(x), static_cast<std::int8_t>(y)}, weight});
    }
  }
  return convolution;
}

}  // namespace

int Graph::add(const Expression& expression) {
  if (expression.what == Operator::input) return node(Input{expression.input});
  if (expression.what == Operator::constant) return node(expression.constant);
  const int first = add(expression.operands[0]);
  if (expression.what == Operator::convolve)
    return node(convolution_by(expression.weights), {first});
  const int second = expression.operands.size() > 1 ? add(expression.operands[1]) : first;
  return lower(expression.what, first, second);
}

int Graph::node(const Work& work, std::vector<int> operands) {
  Node wanted{std::move(operands), work};
  const auto place = static_cast<int>(std::ranges::find(nodes_, wanted) - nodes_.begin());
  if (place == std::ssize(nodes_)) nodes_.push_back(std::move(wanted));
  return place;
}

int Graph::hit_or_miss(const Extreme& erosion, int a) {
  const Extreme frame = dilation_by(4, [](int x, int y) { return std::max(x, y) == 4; });
  const int margin = node(Arithmetic::subtract, {node(erosion, {a}), node(frame, {a})});
  return node(Arithmetic::maximum, {margin, node(0.F)});
}

/// The ridges of the distance to the background.
int Graph::skeleton(int a) {
  const int distance = node(Distance{}, {a});
  const int inside = node(Arithmetic::above, {distance, node(0.F)});
  const int bounded = node(Arithmetic::above, {node(Distance::kFar), distance});
  const int slope = node(Arithmetic::above, {node(diamond(1), {distance}), distance});
  return node(Arithmetic::above, {node(Arithmetic::minimum, {inside, bounded}), slope});
}

int Graph::lower(Operator what, int a, int b) {
  switch (what) {
    case Operator::input:
    case Operator::constant:
    case Operator::convolve:
      break;
    case Operator::add:
      return node(Arithmetic::add, {a, b});
    case Operator::subtract:
      return node(Arithmetic::subtract, {a, b});
    case Operator::multiply:
      return node(Arithmetic::multiply, {a, b});
    case Operator::divide:
      return node(Arithmetic::divide, {a, b});
    case Operator::min:
      return node(Arithmetic::minimum, {a, b});
    case Operator::max:
      return node(Arithmetic::maximum, {a, b});
    case Operator::abs:
      return node(Arithmetic::abs, {a});
    case Operator::log:
      return node(Arithmetic::log, {a});
    case Operator::exp:
      return node(Arithmetic::exp, {a});
    case Operator::square:
      return node(Arithmetic::multiply, {a, a});
    case Operator::sqrt:
      return node(Arithmetic::sqrt, {a});
    case Operator::complement:
      return node(Arithmetic::subtract, {node(1.F), a});
    case Operator::half:
      return node(Arithmetic::multiply, {a, node(0.5F)});
    case Operator::round:
      return node(Arithmetic::round, {a});
    case Operator::floor:
      return node(Arithmetic::floor, {a});
    case Operator::ceil:
      return node(Arithmetic::ceil, {a});
    case Operator::threshold:
      return node(kernels::expression::Threshold{}, {a});
    case Operator::gauss1:
      return node(Filter{gaussian_weights(1, false), gaussian_weights(1, false)}, {a});
    case Operator::gauss2:
      return node(Filter{gaussian_weights(2, false), gaussian_weights(2, false)}, {a});
    case Operator::dx:
      return node(Filter{gaussian_weights(1, false), gaussian_weights(1, true)}, {a});
    case Operator::dy:
      return node(Filter{gaussian_weights(1, true), gaussian_weights(1, false)}, {a});
    case Operator::dilate_disk:
      return node(disk(), {a});
    case Operator::dilate_square:
      return node(square(), {a});
    case Operator::dilate_diamond:
      return node(diamond(), {a});
    case Operator::erode_disk:
      return node(eroding(disk()), {a});
    case Operator::erode_square:
      return node(eroding(square()), {a});
    case Operator::erode_diamond:
      return node(eroding(diamond()), {a});
    case Operator::hit_miss_disk:
      return hit_or_miss(eroding(disk()), a);
    case Operator::hit_miss_square:
      return hit_or_miss(eroding(square()), a);
    case Operator::hit_miss_diamond:
      return hit_or_miss(eroding(diamond()), a);
    case Operator::open:
      return node(square(), {node(eroding(square()), {a})});
    case Operator::close:
      return node(eroding(square()), {node(square(), {a})});
    case Operator::top_hat:
      return node(Arithmetic::subtract, {a, lower(Operator::open, a, a)});
    case Operator::bottom_hat:
      return node(Arithmetic::subtract, {lower(Operator::close, a, a), a});
    case Operator::perimeter:
      return node(Arithmetic::subtract, {a, node(eroding(diamond(1)), {a})});
    case Operator::skeleton:
      return skeleton(a);
  }
  return a;
}

}  // namespace pulvinar::models::expression
