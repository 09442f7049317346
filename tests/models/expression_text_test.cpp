#include <gmock/gmock.h>

#include <array>

#include "models/expression/compiler.h"
#include "models/expression/text.h"

namespace pulvinar::models::expression {
namespace {

constexpr std::array<std::string_view, 2> kTwoInputs{"a", "b"};

std::string reprinted(std::string_view text) {
  const Expression parsed = parse(text, kTwoInputs);
  std::string printed = to_text(parsed, kTwoInputs);
  EXPECT_EQ(parse(printed, kTwoInputs), parsed) << printed;
  return printed;
}

std::string fault_in(std::string_view text) {
  try {
    return "none in " + reprinted(text);
  } catch (const SyntaxError& error) {
    return fmt::format("{}: {}", error.offset(), error.what());
  }
}

std::string times(int count, std::string_view text) {
  std::string result;
  while (count-- > 0) result += text;
  return result;
}

kernels::expression::Plan plan_of(std::string_view text) {
  return compile(std::array{parse(text, kTwoInputs)}, 2);
}

TEST(ExpressionText, FollowsTheUsualPrecedence) {
  const Expression product = combine(Operator::multiply, input(1), constant(2));
  EXPECT_EQ(parse("a - b * 2 - a", kTwoInputs),
            combine(Operator::subtract, combine(Operator::subtract, input(0), product), input(0)));
}

TEST(ExpressionText, IsPrintedWithOnlyTheBracketsThatItNeeds) {
  EXPECT_EQ(reprinted(" ((a)+(b*2))/ min( a,\t.5e-1 )"), "(a + b * 2) / min(a, 0.05)");
  EXPECT_EQ(reprinted("(a - b) - (a - b)"), "a - b - (a - b)");
  EXPECT_EQ(reprinted("-a * -0.1"), "(0 - a) * -0.1");
  EXPECT_EQ(reprinted("1e18 * 1e-18"), "1e+18 * 1e-18");
}

TEST(ExpressionText, AFaultHasItsPlaceAndCause) {
  EXPECT_EQ(fault_in(""), "0: expected a name, a number or '(', but found the end");
  EXPECT_EQ(fault_in("a + * b"), "4: expected a name, a number or '(', but found '*'");
  EXPECT_EQ(fault_in("log(a"), "5: expected ')', but found the end");
  EXPECT_EQ(fault_in("log a"), "4: expected '(', but found 'a'");
  EXPECT_EQ(fault_in("2 a"), "2: expected +, -, * or /, but found 'a'");
  EXPECT_EQ(fault_in("a × b"), "2: expected +, -, * or /, but found '×'");
  EXPECT_EQ(fault_in("a \x1b"), "2: expected +, -, * or /, but found '\\x1b'");
  EXPECT_EQ(fault_in("a + red"), "4: 'red' is no input here; use a, b");
  EXPECT_EQ(fault_in("Gaussian(a)"), "0: 'Gaussian' is no function; try gauss1, gauss2");
  EXPECT_EQ(fault_in("min(a)"), "3: min takes 2 operands, not 1");
  EXPECT_EQ(fault_in("a * ."), "4: expected a number, but found '.'");
  EXPECT_EQ(fault_in("a * 1e99"), "4: a number must be 0, or of a size from 1e-18 to 1e18");
}

TEST(ExpressionText, DepthAndSizeAreLimited) {
  using testing::HasSubstr;
  EXPECT_THAT(fault_in(times(31, "dx(") + "a" + times(31, ")")), HasSubstr("none"));
  for (const std::string& deep :
       {times(32, "dx(") + "a" + times(32, ")"), times(100'000, "("), times(100'000, "-"),
        times(100'000, "abs("), times(100'000, "a+") + "a"}) {
    EXPECT_THAT(fault_in(deep), HasSubstr("may nest only 32 deep"));
  }
  std::string wide = "a";
  for (int i = 0; i < 8; ++i) wide = fmt::format("min({0}, {0})", wide);
  EXPECT_THAT(fault_in(wide), HasSubstr("has room for 256 operators and operands"));
}

TEST(ExpressionCompiler, FusesAPointwiseChainIntoOnePass) {
  const auto plan = plan_of("floor(exp(abs(a - 0.25 - half(b)) / sqrt(a)))");
  EXPECT_EQ(plan.passes.size(), 1);
  EXPECT_EQ(plan.temporaries, 0);
}

TEST(ExpressionCompiler, ComputesWhatIsCommonOnceAndReusesPlanes) {
  EXPECT_EQ(plan_of("dx(dx(a)) + dx(a) * dx(dx(a))").passes.size(), 3);
  const auto nested = plan_of("dy(dx(gauss2(open(close(b)))))");
  EXPECT_EQ(nested.temporaries, 2);
  EXPECT_FALSE(nested.reads(0));
  EXPECT_TRUE(nested.reads(1));
}

TEST(ExpressionText, ReadsKernelsAndNamesTheirFaults) {
  EXPECT_EQ(reprinted("convolve(a+b,[1,-2 .5;0 0 0;1e2 2 3])/4"),
            "convolve(a + b, [1 -2 0.5; 0 0 0; 100 2 3]) / 4");
  EXPECT_EQ(fault_in("convolve(a)"), "10: expected ',', but found ')'");
  EXPECT_EQ(fault_in("convolve(a, [])"), "13: expected a number, but found ']'");
  EXPECT_EQ(fault_in("convolve(a, [1 2 3; 4])"), "20: this row has 1 weight, but the first has 3");
  EXPECT_EQ(fault_in("convolve(a, [1 2])"),
            "12: a kernel's sides must be odd, and at most 15; this is 2x1");
  EXPECT_EQ(fault_in("convolve(a, [" + times(17, "1 ") + "])"),
            "12: a kernel's sides must be odd, and at most 15; this is 17x1");
  EXPECT_EQ(fault_in("convolve(a, [2e6])"), "13: a weight must be within a million of 0");
}

}  // namespace
}  // namespace pulvinar::models::expression
