#pragma once

#include <array>
#include <cstdint>
#include <variant>
#include <vector>

#include "kernels/expression/arithmetic.h"

/// What image expressions are compiled to: passes over whole planes. All repeat a plane's edges.
namespace pulvinar::kernels::expression {

// A pass must fit in a CUDA kernel's parameters, and its registers in shared memory.
inline constexpr int kMostSteps = 128;
inline constexpr int kMostRegisters = 16;
inline constexpr int kMostSources = 12;
inline constexpr int kMostRadius = 8;
inline constexpr int kMostOffsets = 64;

/// A filter has one of these radii along both axes, and kernels are unrolled for each.
inline constexpr int kUsualRadius = 3;
inline constexpr int kWideRadius = 6;

/// An instruction of the register machine. Its target is not one of its operands.
struct Step {
  enum class Kind : std::uint8_t { load, constant, calculate };

  Kind kind = Kind::load;
  Arithmetic operation = Arithmetic::add;
  std::uint8_t target = 0;
  std::uint8_t first = 0;   ///< A register; for `load`, a place among the pass's sources.
  std::uint8_t second = 0;  ///< A register that has been written, even if it is not needed.
  float constant = 0;
};

/// A chain of operators on single pixels, fused. The last step gives the result.
struct Pointwise {
  std::vector<Step> steps;
  int registers = 0;
};

/// A filter along one axis, whose weights' magnitudes sum to at most 1.
struct Weights {
  int radius = 0;
  float mirror = 1;  ///< The weight at -d over that at d: 1 or -1.
  std::array<float, kMostRadius + 1> at{};

  friend bool operator==(const Weights&, const Weights&) = default;
};

/// A separable correlation: down the columns, then along the rows.
struct Filter {
  Weights down;
  Weights along;

  friend bool operator==(const Filter&, const Filter&) = default;
};

struct Offset {
  std::int8_t x = 0;
  std::int8_t y = 0;

  friend bool operator==(const Offset&, const Offset&) = default;
};

/// The greatest or least of some neighbours: a dilation or an erosion.
struct Extreme {
  bool greatest = true;
  int radius = 0;  ///< No offset reaches further along either axis.
  int count = 0;
  std::array<Offset, kMostOffsets> offsets{};

  friend bool operator==(const Extreme&, const Extreme&) = default;
};

struct Tap {
  Offset offset;
  float weight = 0;

  friend bool operator==(const Tap&, const Tap&) = default;
};

/// A weighted sum of neighbours, in the order of the taps.
struct Convolution {
  static constexpr int kMostSide = 15;
  static constexpr float kLargestWeight = 1e6F;

  int radius = 0;  ///< No offset reaches further along either axis.
  std::vector<Tap> taps;

  friend bool operator==(const Convolution&, const Convolution&) = default;
};

/// 1 above the plane's own threshold by Otsu's method, and 0 elsewhere.
struct Threshold {
  friend bool operator==(const Threshold&, const Threshold&) = default;
};

/// The city-block distance to the nearest pixel of at most 0.5, or `kFar` if there is none.
struct Distance {
  static constexpr float kFar = 1e6F;

  friend bool operator==(const Distance&, const Distance&) = default;
};

/// Planes are numbered: the inputs, then the outputs, then the temporaries.
struct Pass {
  std::variant<Pointwise, Filter, Convolution, Extreme, Threshold, Distance> work;
  std::vector<int> sources;  ///< Only Pointwise takes other than one.
  int target = 0;            ///< Not one of the sources.
};

struct Plan {
  int inputs = 0;
  int outputs = 0;
  int temporaries = 0;
  std::vector<Pass> passes;

  [[nodiscard]] bool reads(int input) const {
    for (const Pass& pass : passes) {
      for (const int source : pass.sources) {
        if (source == input) return true;
      }
    }
    return false;
  }
};

}  // namespace pulvinar::kernels::expression
