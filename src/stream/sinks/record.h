#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/geometry.h"
#include "models/reframe/framing.h"
#include "models/regions/region.h"

namespace pulvinar::stream {

/// What the metadata says of one frame. Coordinates are pixels of the upright picture.
struct Record {
  /// Rises when a field changes its meaning or goes away. A new field leaves it as it is.
  static constexpr int kSchema = 1;

  int stream = 0;          ///< The input's place among the run's inputs, from 0.
  std::int64_t frame = 0;  ///< From 0.
  double time = 0;         ///< In seconds, as a player shows it.
  Size size;
  bool cut = false;
  Point peak{};
  std::vector<models::Region> regions{};
  std::optional<models::Framing> framing{};  ///< Only when reframing.
  std::string stages{};  ///< What the stages have found, as a JSON object; empty without stages.
  bool saliency = true;  ///< Whether the cut, the peak and the regions were sought.

  struct Live {
    std::string name;
    std::chrono::system_clock::time_point utc;
  };
  std::optional<std::vector<models::Region>> objects{};  ///< With a detector.
  std::optional<Live> live{};                            ///< Of a live or paced input.
};

/// Appends `record` as one line of JSON, with its line feed. JSON has no NaN and no infinity, so a
/// number that is not finite is written as 0.
void append_json_line(std::string& text, const Record& record);

}  // namespace pulvinar::stream
