#pragma once

#include <span>
#include <string_view>
#include <vector>

/// A language of operators on planes of floats. See docs/operators.md.
namespace pulvinar::models::expression {

// Whatever makes an expression keeps to these, so that all else may recurse over it.
inline constexpr int kMostDepth = 32;
inline constexpr int kMostNodes = 256;

enum class Operator {
  input,
  constant,
  add,
  subtract,
  multiply,
  divide,
  min,
  max,
  abs,
  log,
  exp,
  square,
  sqrt,
  complement,
  half,
  round,
  floor,
  ceil,
  threshold,
  gauss1,
  gauss2,
  dx,
  dy,
  dilate_disk,
  dilate_square,
  dilate_diamond,
  erode_disk,
  erode_square,
  erode_diamond,
  hit_miss_disk,
  hit_miss_square,
  hit_miss_diamond,
  open,
  close,
  top_hat,
  bottom_hat,
  perimeter,
  skeleton,
  convolve,
};

/// How an operator is written.
struct Spelling {
  Operator what;
  std::string_view name;
  int operands;
  int binding = 0;  ///< For one that stands between its operands; the higher binds first.
};

/// Of all but `input` and `constant`.
std::span<const Spelling> spellings();
const Spelling& spelling_of(Operator what);

/// What the inputs are called, in their order.
using InputNames = std::span<const std::string_view>;

struct Expression {
  Operator what = Operator::constant;
  std::vector<Expression> operands{};
  int input = 0;
  float constant = 0;
  std::vector<std::vector<float>> weights{};  ///< Of `convolve`: odd numbers of rows and columns.

  [[nodiscard]] int depth() const;
  [[nodiscard]] int nodes() const;

  friend bool operator==(const Expression&, const Expression&) = default;
};

Expression input(int place);
Expression constant(float value);
Expression combine(Operator what, Expression first, Expression second);

}  // namespace pulvinar::models::expression
