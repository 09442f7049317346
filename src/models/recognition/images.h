#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/image_view.h"

namespace pulvinar::models {

/// The size and channels of a recogniser's input. The caller scales pictures to it.
struct InputShape {
  enum class Fit {
    square,        ///< Stretched to `side` x `side`.
    shorter_side,  ///< The shorter side becomes `side`, and the shape is kept.
    longer_side,   ///< The same for the longer side.
  };

  Fit fit = Fit::square;
  int side = 0;
  int channels = 1;  ///< 1 for grey; 3 for R, G and B.

  /// The size to which such a picture is scaled. No side is more than four times the other.
  [[nodiscard]] Size size_for(Size picture) const;

  friend bool operator==(const InputShape&, const InputShape&) = default;
};

/// Pictures of one size and of full range, one after the other, each with its channels as planes.
struct ImageBatch {
  Planes<const std::uint8_t> planes;
  int channels = 1;

  [[nodiscard]] int count() const { return planes.count / channels; }
};

/// One picture on the host, already fitted to an InputShape.
struct Example {
  Size size;
  std::vector<std::uint8_t> pixels;  ///< Its channels as planes.
  int label = -1;                    ///< Its index among the classes, or -1 if that is unknown.
};

struct Examples {
  InputShape shape;
  std::vector<std::string> classes;
  std::vector<Example> each;
};

}  // namespace pulvinar::models
