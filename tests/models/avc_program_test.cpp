#include <gmock/gmock.h>

#include <set>

#include "core/error.h"
#include "models/avc/cortex.h"
#include "models/avc/genetic_operators.h"
#include "models/avc/search.h"
#include "support/source_tree.h"

namespace pulvinar::models::avc {
namespace {

using expression::Expression;
using expression::Operator;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr std::string_view kVisualLines = "orientation = r\ncolour = g\nshape = b\n";

std::string program_fault(const std::string& text) {
  try {
    return "none in " + to_text(parse_program(text));
  } catch (const UsageError& error) {
    return error.what();
  }
}

void gather_operators(const Expression& expression, std::set<Operator>& seen) {
  seen.insert(expression.what);
  for (const Expression& operand : expression.operands) gather_operators(operand, seen);
}

/// Stands in for the fitness: the more of a program's text is the letter x, the better.
std::vector<float> fitness_by_letters(std::span<const Program> programs) {
  std::vector<float> shares;
  for (const Program& program : programs) {
    const std::string text = to_text(program);
    shares.push_back(static_cast<float>(std::ranges::count(text, 'x')) / std::ssize(text));
  }
  return shares;
}

TEST(AvcProgram, ReadsTheOneOfTable5) {
  const Program program = read_program(test::source_path("examples/table5.avc"));
  EXPECT_EQ(program.mental.size(), 10);
  EXPECT_THAT(to_text(program), testing::StartsWith("orientation = abs(g - 0.25 - half(g))\n"
                                                    "colour = floor(exp(c))\n"
                                                    "shape = erode_disk(g) / 0.24\n"
                                                    "intensity = (r + g + b) / 3\n"));
  EXPECT_EQ(parse_program(to_text(program)), program);
  EXPECT_TRUE(fits_in_memory(program, {4096, 4096}));
}

TEST(AvcProgram, TakesAnyOrderCommentsAndTheLineEndsOfWindows) {
  EXPECT_EQ(
      parse_program("\xEF\xBB\xBFmental=cm # é\r\n\r\n\tshape=b\r\ncolour=g\r\norientation=r"),
      parse_program(std::string(kVisualLines) + "mental = cm\n"));
}

TEST(AvcProgram, AFaultHasItsLineColumnAndCause) {
  const std::string visual(kVisualLines);
  EXPECT_EQ(program_fault(visual + "\nmental = cm + r"),
            "line 5, column 15: 'r' is no input here; use cm");
  EXPECT_EQ(program_fault(visual + "  shape = r"),
            "line 4, column 3: shape is given twice; keep one");
  EXPECT_THAT(program_fault("color = r"), HasSubstr("line 1, column 1: expected orientation, col"));
  EXPECT_THAT(program_fault("mental"), HasSubstr("and '='"));
  EXPECT_THAT(program_fault(""), HasSubstr("it has no orientation operator"));
  EXPECT_THAT(program_fault(visual), HasSubstr("it has no mental operator"));
  std::string many = visual;
  for (int i = 0; i < 17; ++i) many += "mental = cm\n";
  EXPECT_EQ(program_fault(many), "line 20, column 1: a program has room for 16 mental operators");
}

TEST(AvcProgram, AFileThatHoldsNoneIsNamed) {
  const auto reading = [](const char* name) {
    return [=] { read_program(test::source_path(name)); };
  };
  EXPECT_THAT(reading("missing.avc"), ThrowsMessage<UsageError>(HasSubstr("missing.avc: cannot")));
  EXPECT_THAT(reading("examples"), ThrowsMessage<UsageError>(HasSubstr("examples: cannot be")));
  EXPECT_THAT(reading("weights/gaze.safetensors"),
              ThrowsMessage<UsageError>(HasSubstr("too long")));
  EXPECT_THAT(reading("LICENSE"), ThrowsMessage<UsageError>(HasSubstr("LICENSE: line ")));
}

TEST(AvcBreeding, DrawsEveryOperatorAndMakesOnlyWhatCanBeReadBack) {
  Random random(1);
  std::set<Operator> seen;
  Program bred = random_program(random);
  for (int i = 0; i < 150; ++i) {
    const Program drawn = random_program(random);
    EXPECT_THAT(drawn.mental.size(), testing::AllOf(testing::Ge(3), testing::Le(12)));
    for (const Expression& visual : drawn.visual) gather_operators(visual, seen);
    bred = mutation(crossover(bred, drawn, random), random);
    ASSERT_EQ(parse_program(to_text(bred)), bred);
  }
  EXPECT_EQ(seen.size(), expression::spellings().size() + 2 - 1);  // Leaves, but no convolve.
}

TEST(AvcSearch, KeepsTheBestAndBreedingBeatsChance) {
  const auto best_of = [](bool genetic) {
    std::vector<float> all;
    const FitnessFunction fitness = [&](std::span<const Program> programs) {
      std::vector<float> some = fitness_by_letters(programs);
      all.insert(all.end(), some.begin(), some.end());
      return some;
    };
    const Program best = search({genetic, 205, 10}, fitness, {}).value_or(Program{});
    EXPECT_EQ(all.size(), 205);
    EXPECT_EQ(fitness_by_letters({&best, 1})[0], std::ranges::max(all));
    return std::ranges::max(all);
  };
  EXPECT_GT(best_of(true), 1.3 * best_of(false));
}

TEST(AvcSearch, GoesOnFromAnyCheckpointToTheSameProgram) {
  const SearchSettings settings{true, 60, 8};
  std::vector<TensorFile> states;
  Training whole{.queues = {}, .seed = 7};
  whole.checkpoint = [&](const auto& state) { states.push_back(state()); };
  const std::optional<Program> expected = search(settings, fitness_by_letters, whole);
  ASSERT_EQ(states.size(), 6);
  for (const TensorFile& state : states) {
    EXPECT_EQ(search(settings, fitness_by_letters, {.queues = {}, .seed = 7, .resumed = state}),
              expected);
  }
  EXPECT_NE(search(settings, fitness_by_letters, {.queues = {}, .seed = 8}), expected);
}

}  // namespace
}  // namespace pulvinar::models::avc
