#include "kernels/expression/expression_evaluator.h"

#include <array>
#include <cmath>

#include "kernels/expression/neighbours.h"
#include "kernels/kernel_table.h"
#include "models/expression/compiler.h"
#include "models/expression/text.h"
#include "reference/expression.h"
#include "reference/scenes.h"
#include "support/grid_test.h"

namespace pulvinar::models::expression {
namespace {

using Plane = reference::Grid;

constexpr std::array<std::string_view, 2> kPlaneNames{"a", "b"};

/// From about -1 to 2 in steps of 1/64, so that zeros, halves and ties all occur.
Plane made_up_plane(Size size, unsigned seed) {
  Plane plane = reference::still_life(size, seed);
  for (double& value : plane.values) value = std::round(value * 0.75) / 64 - 1;
  return plane;
}

class ExpressionEvaluatorTest : public test::GridTest {
 protected:
  /// For each text, a plane for each of `a`.
  std::vector<std::vector<Plane>> evaluate(const std::vector<std::string>& texts,
                                           const std::vector<Plane>& a,
                                           const std::vector<Plane>& b) {
    std::vector<Expression> expressions;
    std::vector<devices::PlaneBatch<float>> outputs;
    std::vector<Planes<float>> views;
    for (const std::string& text : texts) {
      expressions.push_back(parse(text, kPlaneNames));
      views.push_back(outputs.emplace_back(poisoned(a[0].size, std::ssize(a))).view());
    }
    const std::array uploaded{upload_grids(a), upload_grids(b)};
    const std::array<Planes<const float>, 2> inputs{uploaded[0].view(), uploaded[1].view()};
    kernels::kernels_for(device()).make_expression_evaluator(queue())->run(compile(expressions, 2),
                                                                           inputs, views);
    std::vector<std::vector<Plane>> results(outputs.size());
    for (std::size_t i = 0; i < outputs.size(); ++i) results[i] = download_grids(outputs[i]);
    return results;
  }

  void expect_twin(const std::vector<std::string>& texts, const std::vector<Plane>& a,
                   const std::vector<Plane>& b, double tolerance = 2e-6) {
    const auto results = evaluate(texts, a, b);
    for (std::size_t i = 0; i < texts.size(); ++i) {
      for (std::size_t plane = 0; plane < a.size(); ++plane) {
        const Plane expected =
            reference::evaluate(parse(texts[i], kPlaneNames), std::array{a[plane], b[plane]});
        const double scale = std::max({1.0, maximum(expected), -std::ranges::min(expected.values)});
        EXPECT_TRUE(test::near(results[i][plane], expected, tolerance * scale))
            << texts[i] << ", plane " << plane;
      }
    }
  }
};
ON_EVERY_BACKEND(ExpressionEvaluatorTest);

TEST_P(ExpressionEvaluatorTest, EveryOperatorEqualsItsTwin) {
  std::vector<std::string> texts;
  for (const Spelling& each : spellings()) {
    if (each.what == Operator::convolve) {
      texts.insert(texts.end(), {"convolve(a, [1 -2 0; 0.5 3 -1; 0 0 4])", "convolve(b, [0])",
                                 "convolve(a, [1 0 0 0 0 0 0 2 0 0 0 0 0 0 -3])",
                                 "convolve(a, [1; 2; 0; 0; 5])"});
      continue;
    }
    texts.push_back(each.binding > 0
                        ? fmt::format("a {} b", each.name)
                        : fmt::format("{}({})", each.name, each.operands == 1 ? "a" : "a, b"));
  }
  for (const Size size : {Size{1, 1}, {2, 3}, {1, 19}, {17, 13}, {67, 35}}) {
    expect_twin(texts, {made_up_plane(size, 1)}, {made_up_plane(size, 2)});
  }
  Plane blob({13, 11});
  reference::paste(reference::flat({6, 5}, 1), 3, 3, blob);
  const std::vector plain{reference::flat(blob.size, 0), reference::flat(blob.size, 1), blob};
  expect_twin(texts, plain, plain);
}

TEST_P(ExpressionEvaluatorTest, APlaneThatIsSharedAmongCoresHasNoSeams) {
  const Size size{1100, 100};
  const Plane noise =
      Plane::make(size, [](int x, int y) { return (x * x + 7 * y * y + x * y) % 31; });
  const auto results = evaluate({"perimeter(a)", "gauss1(a) * 2"}, {noise}, {noise});
  // The twin is slow, so it does a strip from the top to the bottom.
  const auto strip = [](const Plane& grid, int width) {
    return Plane::make({width, grid.size.height}, grid);
  };
  for (int i = 0; const char* text : {"perimeter(a)", "gauss1(a) * 2"}) {
    const Plane expected =
        reference::evaluate(parse(text, kPlaneNames), std::array{strip(noise, 9)});
    EXPECT_TRUE(test::near(strip(results[i++][0], 5), strip(expected, 5), 1e-4)) << text;
  }
}

TEST_P(ExpressionEvaluatorTest, IsAccurateAndFiniteOverTheWholeRange) {
  const Plane powers = Plane::make({721, 2}, [](int x, int y) {
    return static_cast<float>((y == 0 ? 1 : -1) * std::pow(10, (x - 360) / 20.0));
  });
  const std::vector<std::string> texts{"log(a)", "exp(a)", "square(a)", "a / 1e-18", "round(a)"};
  const auto results = evaluate(texts, {powers}, {powers});
  for (std::size_t i = 0; i < texts.size(); ++i) {
    const Plane expected = reference::evaluate(parse(texts[i], kPlaneNames), std::array{powers});
    for (std::size_t at = 0; const double value : expected.values) {
      ASSERT_NEAR(results[i][0].values[at], value, 3e-7 * std::abs(value) + 1e-37)
          << texts[i] << " of " << powers.values[at];
      ++at;
    }
  }
}

TEST_P(ExpressionEvaluatorTest, OutputsMayBeInputsConstantsOrEachOther) {
  const Size size{19, 5};
  expect_twin({"a", "2", "dx(b)", "dx(b)", "dx(dx(b)) + gauss1(3)", "b"},
              {made_up_plane(size, 1), made_up_plane(size, 2)},
              {made_up_plane(size, 3), made_up_plane(size, 4)});
}

TEST_P(ExpressionEvaluatorTest, SplitsAChainThatIsTooLargeForOnePass) {
  std::string many_sources = "a";
  std::string many_registers = "a";
  std::array<std::string, 3> many_steps{"a", "b", "a"};
  for (int i = 1; i <= 24; ++i) {
    many_sources += fmt::format(" + dx(b * {})", i);
    many_registers = fmt::format("b / {} - ({})", i, many_registers);
    for (int j = 1; std::string & sum : many_steps) sum += fmt::format(" + {}.{}", j++, i);
  }
  const std::string product =
      fmt::format("({}) * ({}) * ({})", many_steps[0], many_steps[1], many_steps[2]);
  for (const std::string& text : {many_sources, many_registers, product}) {
    EXPECT_GT(compile(std::array{parse(text, kPlaneNames)}, 2).passes.size(), 1);
    expect_twin({text}, {made_up_plane({9, 7}, 1)}, {made_up_plane({9, 7}, 2)}, 1e-5);
  }
}

TEST_P(ExpressionEvaluatorTest, FiltersRoundAsTheSharedArithmeticDoes) {
  namespace ex = kernels::expression;
  const Plane plane = made_up_plane({13, 13}, 5);
  const std::vector<float> values = reference::to_floats({&plane, 1});
  for (const char* text : {"dx(a)", "dy(a)", "gauss2(a)"}) {
    const auto plan = compile(std::array{parse(text, kPlaneNames)}, 2);
    const auto& [down, along] = std::get<ex::Filter>(plan.passes.at(0).work);
    std::array<float, 13> row{};
    for (int x = 0; x < 13; ++x) row[x] = filtered(down, down.radius, &values[6 * 13 + x], 13);
    EXPECT_EQ(evaluate({text}, {plane}, {plane})[0][0](6, 6),
              filtered(along, along.radius, &row[6], 1));
  }
}

}  // namespace
}  // namespace pulvinar::models::expression
