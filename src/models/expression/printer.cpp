#include <fmt/format.h>

#include "core/text.h"
#include "models/expression/text.h"

namespace pulvinar::models::expression {
namespace {

std::string printed(const std::vector<std::vector<float>>& weights) {
  std::vector<std::string> rows;
  for (const std::vector<float>& row : weights)
    rows.push_back(fmt::format("{}", fmt::join(row, " ")));
  return fmt::format("[{}]", joined(rows, "; "));
}

/// In brackets, unless it binds at least so tightly.
std::string printed(const Expression& expression, InputNames inputs, int binding) {
  if (expression.what == Operator::input) return std::string(inputs[expression.input]);
  if (expression.what == Operator::constant) return fmt::format("{}", expression.constant);
  const Spelling& spelling = spelling_of(expression.what);
  if (spelling.binding == 0) {
    std::vector<std::string> operands;
    for (const Expression& each : expression.operands) operands.push_back(printed(each, inputs, 0));
    if (expression.what == Operator::convolve) operands.push_back(printed(expression.weights));
    return fmt::format("{}({})", spelling.name, joined(operands, ", "));
  }
  const std::string bare =
      fmt::format("{} {} {}", printed(expression.operands[0], inputs, spelling.binding),
                  spelling.name, printed(expression.operands[1], inputs, spelling.binding + 1));
  return spelling.binding >= binding ? bare : fmt::format("({})", bare);
}

}  // namespace

std::string to_text(const Expression& expression, InputNames inputs) {
  return printed(expression, inputs, 0);
}

}  // namespace pulvinar::models::expression
