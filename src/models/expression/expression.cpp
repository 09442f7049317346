#include "models/expression/expression.h"

#include <algorithm>
#include <array>
#include <utility>

namespace pulvinar::models::expression {
namespace {

constexpr auto kSpellings = std::to_array<Spelling>({
    {Operator::add, "+", 2, 1},
    {Operator::subtract, "-", 2, 1},
    {Operator::multiply, "*", 2, 2},
    {Operator::divide, "/", 2, 2},
    {Operator::min, "min", 2},
    {Operator::max, "max", 2},
    {Operator::abs, "abs", 1},
    {Operator::log, "log", 1},
    {Operator::exp, "exp", 1},
    {Operator::square, "square", 1},
    {Operator::sqrt, "sqrt", 1},
    {Operator::complement, "complement", 1},
    {Operator::half, "half", 1},
    {Operator::round, "round", 1},
    {Operator::floor, "floor", 1},
    {Operator::ceil, "ceil", 1},
    {Operator::threshold, "threshold", 1},
    {Operator::gauss1, "gauss1", 1},
    {Operator::gauss2, "gauss2", 1},
    {Operator::dx, "dx", 1},
    {Operator::dy, "dy", 1},
    {Operator::dilate_disk, "dilate_disk", 1},
    {Operator::dilate_square, "dilate_square", 1},
    {Operator::dilate_diamond, "dilate_diamond", 1},
    {Operator::erode_disk, "erode_disk", 1},
    {Operator::erode_square, "erode_square", 1},
    {Operator::erode_diamond, "erode_diamond", 1},
    {Operator::hit_miss_disk, "hit_miss_disk", 1},
    {Operator::hit_miss_square, "hit_miss_square", 1},
    {Operator::hit_miss_diamond, "hit_miss_diamond", 1},
    {Operator::open, "open", 1},
    {Operator::close, "close", 1},
    {Operator::top_hat, "top_hat", 1},
    {Operator::bottom_hat, "bottom_hat", 1},
    {Operator::perimeter, "perimeter", 1},
    {Operator::skeleton, "skeleton", 1},
    {Operator::convolve, "convolve", 1},
});

}  // namespace

std::span<const Spelling> spellings() {
  return kSpellings;
}

const Spelling& spelling_of(Operator what) {
  return *std::ranges::find(kSpellings, what, &Spelling::what);
}

int Expression::depth() const {
  int below = 0;
  for (const Expression& operand : operands) below = std::max(below, operand.depth());
  return below + 1;
}

int Expression::nodes() const {
  int count = 1;
  for (const Expression& operand : operands) count += operand.nodes();
  return count;
}

Expression input(int place) {
  return {.what = Operator::input, .input = place};
}

Expression constant(float value) {
  return {.what = Operator::constant, .constant = value};
}

Expression combine(Operator what, Expression first, Expression second) {
  Expression both{what};
  both.operands.push_back(std::move(first));
  both.operands.push_back(std::move(second));
  return both;
}

}  // namespace pulvinar::models::expression
