#pragma once

#include <vector>

#include "operators/edges.h"
#include "pulvinar/findings.h"

namespace pulvinar::operators {

inline constexpr std::array kLineParameters{
    models::Parameter{"method", "hough|radon", "hough",
                      "Let edge pixels vote, or sum the grey along every line, which finds fainter "
                      "ones"},
    models::Parameter{"count", "N", "20", "The most lines in a picture"},
    models::Parameter{
        "length", "X", "0.3",
        "For hough, the least length of a line's edges, as a share of the shorter side"},
    models::Parameter{
        "contrast", "X", "4",
        "For radon, the least contrast of a line as long as the shorter side, in grey "
        "levels"},
    kEdgeParameters[0],
    kEdgeParameters[1],
    kEdgeParameters[2],
};

struct LineSettings {
  explicit LineSettings(const models::Choices& choices);

  bool radon;
  int count;
  double length;
  double contrast;
  EdgeSettings edges;
};

/// For each picture, the strongest first. It waits for the device.
std::vector<std::vector<Line>> find_lines(DeviceContext& context, Pictures pictures,
                                          const LineSettings& settings);

}  // namespace pulvinar::operators
