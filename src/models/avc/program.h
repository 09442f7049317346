#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/avc/cortex_kernels.h"
#include "models/expression/expression.h"

namespace pulvinar::models::avc {

/// In the order of kernels::avc::Channel.
inline constexpr std::array<std::string_view, kernels::avc::kChannels> kChannelNames{
    "r", "g", "b", "c", "m", "y", "k", "h", "s", "v", "red_green", "blue_yellow"};

/// The one input of a mental operator: the conspicuity map.
inline constexpr std::array<std::string_view, 1> kMentalInputs{"cm"};

inline constexpr int kMostMentalOperators = 16;

/// One instance of the artificial visual cortex. See docs/recognition.md.
struct Program {
  /// The visual operators of orientation, colour, shape and intensity.
  std::array<expression::Expression, kernels::kDimensions> visual;

  /// Each dimension's mental map is the sum of these. There is at least one.
  std::vector<expression::Expression> mental;

  friend bool operator==(const Program&, const Program&) = default;
};

/// The mean of red, green and blue, as in the paper.
expression::Expression usual_intensity();

/// Throws UsageError, with the line and column of the fault if it has any.
Program parse_program(std::string_view text);

/// The same, and its errors name the file.
Program read_program(const std::filesystem::path& path);

/// Lines that parse to the same program.
std::string to_text(const Program& program);

}  // namespace pulvinar::models::avc
