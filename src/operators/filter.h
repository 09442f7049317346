#pragma once

#include <string_view>
#include <vector>

#include "core/parameter.h"
#include "models/regions/grid.h"
#include "operators/device_context.h"

namespace pulvinar::operators {

inline constexpr std::array kFilterParameters{
    Parameter::text("chain", "FILTERS", "dim",
                    "Filters with | between them. Each is blur, sharpen, invert, outline, dim, "
                    "simplify, blur-objects, or an expression of v r g b grey s x y"),
};

/// Image expressions that turn a picture into another, one after the other.
class FilterChain {
 public:
  /// Throws UsageError with the position and the cause of a mistake.
  explicit FilterChain(std::string_view text);

  [[nodiscard]] bool is_empty() const { return plans_.empty(); }
  [[nodiscard]] bool reads_heat() const;

  /// The pictures have one format. `heat`, the saliency, is on the host, and may be null unless it
  /// is read.
  void apply(DeviceContext& context, const Picture& source, const models::Grid* heat,
             const Picture& target) const;

 private:
  [[nodiscard]] bool reads(int input) const;

  /// `extras` are the whole planes of the inputs after the colours.
  void apply_within(DeviceContext& context, const Picture& source,
                    std::span<const PlaneBatch<float>> extras, Rect area,
                    const Picture& target) const;

  std::vector<Plan> plans_;
  int reach_ = 0;  ///< The chain's radius of support, in pixels. It is even.
};

}  // namespace pulvinar::operators
