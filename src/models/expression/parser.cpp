#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "core/text.h"
#include "kernels/expression/plan.h"
#include "models/expression/text.h"

namespace pulvinar::models::expression {
namespace {

constexpr std::string_view kNumberStart = "0123456789.";
constexpr std::string_view kWordLetters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

const Spelling* spelled(std::string_view name) {
  const auto found = std::ranges::find(spellings(), name, &Spelling::name);
  return found == spellings().end() ? nullptr : &*found;
}

class Parser {
 public:
  Parser(std::string_view text, InputNames inputs) : text_(text), inputs_(inputs) { advance(0); }

  Expression whole() {
    Expression result = chain(1, 0);
    if (at_ < text_.size()) fail_for_want_of("+, -, * or /");
    return result;
  }

 private:
  /// Operands, joined from the left by operators that bind at least so tightly.
  Expression chain(int binding, int nesting) {
    Expression left = operand(nesting);
    for (const Spelling* next = nullptr; (next = spelled(token())) && next->binding >= binding;) {
      const std::size_t start = at_;
      advance(1);
      Expression right = chain(next->binding + 1, nesting);
      left = checked(start, combine(next->what, std::move(left), std::move(right)));
    }
    return left;
  }

  Expression operand(int nesting) {
    const std::size_t start = at_;
    if (nesting > kMostDepth) fail_as_too_deep(start);
    if (accept("(")) {
      Expression inner = chain(1, nesting + 1);
      expect(")");
      return inner;
    }
    if (accept("-")) {
      if (starts_with_any(kNumberStart)) return checked(start, constant(-number()));
      Expression zero = checked(start, constant(0));
      return checked(start, combine(Operator::subtract, std::move(zero), operand(nesting + 1)));
    }
    if (starts_with_any(kNumberStart)) return checked(start, constant(number()));
    if (!starts_with_any(kWordLetters)) fail_for_want_of("a name, a number or '('");

    const std::string_view name = token();
    advance(name.size());
    if (const auto found = std::ranges::find(inputs_, name); found != inputs_.end()) {
      return checked(start, input(static_cast<int>(found - inputs_.begin())));
    }
    if (const Spelling* function = spelled(name)) return checked(start, call(*function, nesting));
    throw SyntaxError(start, token() == "(" ? unknown_function(name) : unknown_input(name));
  }

  Expression call(const Spelling& function, int nesting) {
    const std::size_t start = at_;
    expect("(");
    Expression result{function.what};
    result.operands.push_back(chain(1, nesting + 1));
    if (function.what == Operator::convolve) {
      expect(",");
      result.weights = weights();
    }
    while (accept(",")) result.operands.push_back(chain(1, nesting + 1));
    expect(")");
    if (std::ssize(result.operands) != function.operands) {
      throw SyntaxError(start,
                        fmt::format("{} takes {}, not {}", function.name,
                                    counted(function.operands, "operand"), result.operands.size()));
    }
    return result;
  }

  /// As in [1 2 1; 0 0 0; -1 -2 -1]. Commas may stand between a row's numbers.
  std::vector<std::vector<float>> weights() {
    using kernels::expression::Convolution;
    const std::size_t start = at_;
    expect("[");
    std::vector<std::vector<float>> rows;
    do {
      const std::size_t row_start = at_;
      std::vector<float>& row = rows.emplace_back();
      do {
        const std::size_t number_start = at_;
        const float sign = accept("-") ? -1 : 1;
        if (!starts_with_any(kNumberStart)) fail_for_want_of("a number");
        if (std::abs(row.emplace_back(sign * number())) > Convolution::kLargestWeight) {
          throw SyntaxError(number_start, "a weight must be within a million of 0");
        }
      } while (accept(",") || token() == "-" || starts_with_any(kNumberStart));
      if (row.size() != rows[0].size()) {
        throw SyntaxError(row_start,
                          fmt::format("this row has {}, but the first has {}",
                                      counted(std::ssize(row), "weight"), rows[0].size()));
      }
    } while (accept(";"));
    expect("]");
    for (const std::size_t side : {rows.size(), rows[0].size()}) {
      if (side % 2 == 1 && side <= Convolution::kMostSide) continue;
      throw SyntaxError(start,
                        fmt::format("a kernel's sides must be odd, and at most {}; this is {}x{}",
                                    Convolution::kMostSide, rows[0].size(), rows.size()));
    }
    return rows;
  }

  float number() {
    constexpr float kLargest = kernels::expression::kLargestValue;
    float value = 0;
    const auto [end, problem] = std::from_chars(&text_[at_], text_.data() + text_.size(), value);
    if (problem == std::errc::invalid_argument) fail_for_want_of("a number");
    if (problem != std::errc() || value > kLargest || (value != 0 && value < 1 / kLargest)) {
      throw SyntaxError(at_, "a number must be 0, or of a size from 1e-18 to 1e18");
    }
    advance(end - &text_[at_]);
    return value;
  }

  Expression checked(std::size_t start, Expression node) {
    if (++nodes_ > kMostNodes) {
      throw SyntaxError(
          start, fmt::format("an expression has room for {} operators and operands", kMostNodes));
    }
    if (node.depth() > kMostDepth) fail_as_too_deep(start);
    return node;
  }

  [[nodiscard]] bool starts_with_any(std::string_view letters) const {
    return at_ < text_.size() && letters.find(text_[at_]) != std::string_view::npos;
  }

  /// A word, or else one character.
  [[nodiscard]] std::string_view token() const {
    const std::string_view rest = text_.substr(at_);
    if (starts_with_any(kWordLetters)) return rest.substr(0, rest.find_first_not_of(kWordLetters));
    std::size_t length = 1;
    while (length < rest.size() && (rest[length] & 0xC0) == 0x80) ++length;
    return rest.substr(0, length);
  }

  void advance(std::size_t length) {
    at_ = std::min(text_.find_first_not_of(" \t", at_ + length), text_.size());
  }

  bool accept(std::string_view sign) {
    if (token() != sign) return false;
    advance(1);
    return true;
  }

  void expect(std::string_view sign) {
    if (!accept(sign)) fail_for_want_of(fmt::format("'{}'", sign));
  }

  static std::string quoted(std::string_view word) {
    return fmt::format("'{}'", printable(word.substr(0, 40)));
  }

  [[nodiscard]] std::string unknown_input(std::string_view name) const {
    const std::vector<std::string> names(inputs_.begin(), inputs_.end());
    return fmt::format("{} is no input here; use {}", quoted(name), joined(names, ", "));
  }

  static std::string unknown_function(std::string_view name) {
    std::vector<std::string> alike;
    std::vector<std::string> all;
    for (const Spelling& spelling : spellings()) {
      if (spelling.binding > 0) continue;
      all.emplace_back(spelling.name);
      if (spelling.name.starts_with(lower_case(name.substr(0, 2)))) alike.push_back(all.back());
    }
    return fmt::format("{} is no function; try {}", quoted(name),
                       joined(alike.empty() ? all : alike, ", "));
  }

  [[noreturn]] void fail_for_want_of(std::string_view wanted) const {
    const std::string found = at_ < text_.size() ? quoted(token()) : "the end";
    throw SyntaxError(at_, fmt::format("expected {}, but found {}", wanted, found));
  }

  [[noreturn]] static void fail_as_too_deep(std::size_t start) {
    throw SyntaxError(start, fmt::format("an expression may nest only {} deep", kMostDepth));
  }

  std::string_view text_;
  InputNames inputs_;
  std::size_t at_ = 0;
  int nodes_ = 0;
};

}  // namespace

Expression parse(std::string_view text, InputNames inputs) {
  return Parser(text, inputs).whole();
}

}  // namespace pulvinar::models::expression
