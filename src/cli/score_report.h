#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/json_report.h"
#include "learn/scores.h"

// A recogniser's scores, as both `train` and `classify` report them.
namespace pulvinar::cli {

inline constexpr int kRecognitionSchema = 1;

/// The figures, then the weakest classes and the commonest confusions.
std::string scores_as_text(const learn::Scores& scores, const std::vector<std::string>& classes);

/// Writes the same keys whether or not there are scores.
void write_scores(JsonWriter& json, const std::optional<learn::Scores>& scores,
                  const std::vector<std::string>& classes);

}  // namespace pulvinar::cli
