#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "kernels/crop/input_writer.h"

namespace pulvinar::models {

/// How a window is scaled to an input of another shape.
enum class InputFit { corner, centre, stretch };

/// Values of an output, which has a row for each candidate.
struct OutputField {
  // NOLINTNEXTLINE(google-explicit-constructor): a name alone stands for its first column.
  OutputField(std::string name = {}, int first_column = 0)
      : output(std::move(name)), column(first_column) {}

  std::string output;
  int column;  ///< The first.
};

/// One list of candidates among a detector's outputs.
struct DetectorHead {
  enum class BoxFormat {
    cxcywh,
    xyxy,
    xywh,
    yxyx,
    grid,  ///< The centre is (value + cell) x stride, and the size exp(value) x stride.
  };
  enum class Activation {
    none,
    sigmoid,
    softmax,  ///< The last class is "nothing".
    root,     ///< The square root of the score times the objectness.
  };

  OutputField boxes;
  BoxFormat format = BoxFormat::cxcywh;
  bool in_shares = false;      ///< Of the input's width and height, and not in its pixels.
  std::vector<int> strides{};  ///< Of `grid`. The candidates are their cells in turn, row by row.

  /// One for each class, to the end of the row or of the class names; or one, with `labels`.
  OutputField scores;
  Activation activation = Activation::none;
  std::optional<OutputField> objectness{};
  std::optional<OutputField> labels{};

  bool transposed = false;  ///< The outputs have a column for each candidate.
};

/// All that it takes to feed a detector and to read it.
struct DetectorLayout {
  std::string name;  ///< For the log.
  kernels::InputFormat input;
  InputFit fit = InputFit::corner;
  std::vector<DetectorHead> heads{};
  std::vector<std::string> classes{};  ///< An empty name is no class.
  float usual_confidence = 0.5F;       ///< From which a detection is right, as a rule.
};

}  // namespace pulvinar::models
