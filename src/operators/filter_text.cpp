#include "operators/filter_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <utility>

#include "core/text.h"
#include "models/expression/text.h"

namespace pulvinar::operators {
namespace {

using models::expression::Expression;
using models::expression::Operator;
using models::expression::SyntaxError;

constexpr std::size_t kMostFilters = 64;
constexpr std::string_view kBlurObjects = "blur-objects";

/// The last two are shorthand, and no plane is made for them.
constexpr auto kFilterNames =
    std::to_array<std::string_view>({"r", "g", "b", "s", "x", "y", "v", "grey"});
constexpr int kOwnChannel = filter_input_count;
constexpr int kGrey = filter_input_count + 1;

constexpr auto kPresets = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"blur", "gauss2(v)"},
    {"sharpen", "2 * v - gauss1(v)"},
    {"invert", "1 - v"},
    {"outline", "8 * sqrt(square(dx(grey)) + square(dy(grey)))"},
    {"dim", "v * min(1, 0.25 + 2 * s)"},
    {"simplify", "v + (0.1 + 0.6 * gauss2(gauss2(gauss2(grey))) - v) * max(0, 1 - 3 * s)"},
});

/// At the separators that are outside all brackets.
std::vector<std::string_view> split_outside_brackets(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '(' || text[i] == '[') ++depth;
    if (text[i] == ')' || text[i] == ']') --depth;
    if (text[i] != separator || depth > 0) continue;
    parts.push_back(text.substr(start, i - start));
    start = i + 1;
  }
  parts.push_back(text.substr(start));
  return parts;
}

void spell_out(Expression& expression, int channel) {
  static const Expression grey =
      models::expression::parse("0.299 * r + 0.587 * g + 0.114 * b", kFilterNames);
  for (Expression& operand : expression.operands) spell_out(operand, channel);
  if (expression.what != Operator::input) return;
  if (expression.input == kOwnChannel) expression.input = channel;
  if (expression.input == kGrey) expression = grey;
}

/// `text` lies within `chain`, and errors give their place in that.
FilterStep parse_step(std::string_view text, std::string_view chain) {
  const auto* preset =
      std::ranges::find(kPresets, trimmed(text), [](auto each) { return each.first; });
  if (preset != kPresets.end()) return parse_step(preset->second, preset->second);

  const std::vector<std::string_view> parts = split_outside_brackets(text, ',');
  if (parts.size() != 1 && parts.size() != 3) {
    throw SyntaxError(text.data() - chain.data(),
                      "give one expression for all channels, or three for red, green and blue");
  }
  FilterStep step;
  for (int channel = 0; channel < 3; ++channel) {
    const std::string_view part = parts[channel % parts.size()];
    try {
      step[channel] = models::expression::parse(part, kFilterNames);
    } catch (const SyntaxError& error) {
      std::string cause = error.what();
      const std::string_view word = trimmed(text);
      if (!word.empty() && std::ranges::all_of(word, [](char c) { return c >= 'a' && c <= 'z'; })) {
        cause += ". The filters with a name are";
        for (const auto& [name, formula] : kPresets) cause += fmt::format(" {}", name);
        cause += fmt::format(" {}", kBlurObjects);
      }
      throw SyntaxError(part.data() - chain.data() + error.offset(), cause);
    }
    spell_out(step[channel], channel);
  }
  return step;
}

std::string on_one_line(std::string_view chain) {
  std::string line(chain);
  std::ranges::replace_if(
      line, [](char c) { return c == '\n' || c == '\r'; }, ' ');
  return line;
}

}  // namespace

bool blurs_objects(std::string_view chain) {
  const std::string line = on_one_line(chain);
  return std::ranges::count(split_outside_brackets(line, '|'), kBlurObjects, trimmed) > 0;
}

std::vector<FilterStep> parse_filters(std::string_view chain) {
  const std::string line = on_one_line(chain);
  const std::vector<std::string_view> texts = split_outside_brackets(line, '|');
  if (texts.size() > kMostFilters) {
    throw UsageError(fmt::format("--chain: there is room for {} filters", kMostFilters));
  }
  std::vector<FilterStep> steps;
  try {
    for (const std::string_view text : texts) {
      if (trimmed(text) != kBlurObjects) steps.push_back(parse_step(text, line));
    }
  } catch (const SyntaxError& error) {
    throw UsageError(fmt::format("--chain: at character {}: {}", error.offset() + 1, error.what()));
  }
  return steps;
}

}  // namespace pulvinar::operators
