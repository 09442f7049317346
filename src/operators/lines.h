#pragma once

#include <functional>
#include <vector>

#include "operators/edges.h"
#include "pulvinar/findings.h"

namespace pulvinar::operators {

inline constexpr std::array kLineParameters{
    Parameter::choice("method", "hough|radon", "hough",
                      "Let edge pixels vote, or sum the grey along every line, which finds fainter "
                      "ones"),
    Parameter::integer("count", {1, 500}, "20", "The most lines in a picture"),
    Parameter::number(
        "length", {0.01, 100}, "0.3",
        "For hough, the least length of a line's edges, as a share of the shorter side"),
    Parameter::number(
        "contrast", {0.01, 255}, "4",
        "For radon, the least contrast of a line as long as the shorter side, in grey "
        "levels"),
    kEdgeParameters[0],
    kEdgeParameters[1],
    kEdgeParameters[2],
};

struct LineSettings {
  explicit LineSettings(const ParameterValues& values);

  bool radon;
  int count;
  double length;
  double contrast;
  EdgeSettings edges;
};

/// Gives one picture's lines, the strongest first, on any thread, once the queue has done its work.
using PendingLines = std::function<std::vector<Line>(int picture)>;

PendingLines enqueue_lines(DeviceContext& context, Pictures pictures, const LineSettings& settings);

/// Waits for the lines of each picture.
std::vector<std::vector<Line>> find_lines(DeviceContext& context, Pictures pictures,
                                          const LineSettings& settings);

}  // namespace pulvinar::operators
