#pragma once

#include "kernels/novelty/component_rules.h"

/// Tells things from the other changes, by the sums over their components.
namespace pulvinar::kernels::novelty {

enum class CellClass : std::uint8_t {
  background,
  thing,
  clutter,   ///< Background that has moved a little, such as leaves or a clock's digits.
  doubtful,  ///< It seems stale, but has not for long enough.
  stale,     ///< The background is wrong: the light has changed, or a thing has left it.
  enclosed,  ///< Perhaps a part of the thing around it, so it is neither scored nor learned.
  expired,   ///< A thing that has been held for long enough.
};

/// What a component's sums say of it.
class Assessment {
 public:
  PULVINAR_PORTABLE Assessment(const Frame& frame, int cell)
      : sums_(frame.components()[frame.parents()[cell]]),
        area_(static_cast<float>(sums_.cells) / static_cast<float>(frame.grid.area())) {}

  [[nodiscard]] constexpr bool is_small() const { return area_ < 0.003F; }
  [[nodiscard]] constexpr bool is_large() const { return area_ >= 0.01F; }

  /// Most of it, or a large area, was not there in the frame before.
  [[nodiscard]] constexpr bool is_sudden() const {
    return share(sums_.old_cells) < 0.3F || area_ * (1 - share(sums_.old_cells)) > 0.02F;
  }

  [[nodiscard]] constexpr bool has_expired() const { return share(sums_.expired_cells) > 0.5F; }

  /// Its outline is in the background, and not in the frame.
  [[nodiscard]] constexpr bool is_ghost() const { return newness(sums_.outline) < -0.25F; }

  /// The same of its still part, unless that is only the middle of something that moves.
  [[nodiscard]] constexpr bool has_still_ghost() const {
    return sums_.still_outline.sides > sums_.moving_sides && newness(sums_.still_outline) < -0.15F;
  }

  /// It has no sharp edge, or the background's texture shows through it.
  [[nodiscard]] constexpr bool is_light() const {
    return static_cast<float>(sums_.steepest) < 0.4F * static_cast<float>(sums_.peak) ||
           (sums_.textured_cells >= 10 && share(sums_.textured_cells) > 0.03F &&
            4 * sums_.retextured_cells < sums_.textured_cells);
  }

  /// A thing has uncovered it, and its edges were there before: the light changed meanwhile.
  [[nodiscard]] constexpr bool is_remnant() const {
    if (share(sums_.revealed_cells) <= 0.7F) return false;
    if (!is_large()) return newness(sums_.outline) < 0.25F;
    return newness(sums_.outline) < 0.05F && share(sums_.still_cells) > 0.97F;
  }

  /// It is made of the values around it. What was a thing, and moves, gets the benefit of the
  /// doubt.
  [[nodiscard]] constexpr bool is_rearranged() const {
    if (is_large() && share(sums_.inner_cells) > 0.6F) return false;
    const float foreign = share(sums_.foreign_cells);
    if (share(sums_.still_cells) > 0.8F) return foreign < 0.35F;
    return foreign < (share(sums_.old_cells) > 0.5F ? 0.05F : 0.15F);
  }

  [[nodiscard]] constexpr bool is_restless() const {
    return is_small() && share(sums_.restless_cells) > 0.5F;
  }

 private:
  [[nodiscard]] constexpr float share(int cells) const {
    return static_cast<float>(cells) / static_cast<float>(sums_.cells);
  }

  /// From -1 to 1. A short outline says less.
  static constexpr float newness(Outline outline) {
    return static_cast<float>(outline.newness) / static_cast<float>(100 * (outline.sides + 4));
  }

  const Component& sums_;
  float area_;  ///< As a share of the picture.
};

PULVINAR_PORTABLE inline CellClass classify_component(const Frame& frame, int cell) {
  const bool held = frame.state(kHeldSeconds)[cell] > 0;
  const Assessment component(frame, cell);
  if (frame.findings().light_jumps && !held && component.is_sudden()) return CellClass::stale;
  const float still = frame.state(kStillSeconds)[cell];
  if (component.is_ghost() || component.is_light() || component.is_remnant() ||
      (is_still(frame, cell) && component.has_still_ghost())) {
    // Replacing cannot be undone, so what has long been a thing needs more than a bad frame.
    const float doubt = frame.state(kDoubtSeconds)[cell];
    const bool sure = is_still(frame, cell) && doubt >= lesser(0.3F * still, 2);
    return sure ? CellClass::stale : CellClass::doubtful;
  }
  if (component.has_expired()) return CellClass::expired;
  if (component.is_restless()) return CellClass::clutter;
  if (component.is_rearranged()) return still > 1 ? CellClass::stale : CellClass::clutter;
  return CellClass::thing;
}

/// Whether cells of a thing that stands are near on both sides, along a row or a column.
PULVINAR_PORTABLE inline bool is_amid_thing(const Frame& frame, Place at) {
  constexpr int kFurthest = 10;
  const auto meets_thing = [&](int dx, int dy) {
    for (int step = 1; step <= kFurthest; ++step) {
      const int cell = frame.clamped(at.x + step * dx, at.y + step * dy);
      if (frame.flags(kForeground)[cell] != 0 && frame.state(kHeldSeconds)[cell] > 0.5F &&
          frame.state(kDoubtSeconds)[cell] == 0 && Assessment(frame, cell).is_large()) {
        return true;
      }
    }
    return false;
  };
  return (meets_thing(-1, 0) && meets_thing(1, 0)) || (meets_thing(0, -1) && meets_thing(0, 1));
}

PULVINAR_PORTABLE inline CellClass classify_cell(const Frame& frame, Place at) {
  const int cell = frame.index(at.x, at.y);
  if (!frame.findings().trusted) {
    return frame.state(kHeldSeconds)[cell] > 0 ? CellClass::thing : CellClass::background;
  }
  if (frame.flags(kChanged)[cell] == 0) return CellClass::background;
  CellClass kind = CellClass::background;
  if (frame.flags(kForeground)[cell] != 0) {
    kind = classify_component(frame, cell);
    if (kind == CellClass::thing || Assessment(frame, cell).is_large()) return kind;
  }
  return is_amid_thing(frame, at) ? CellClass::enclosed : kind;
}

}  // namespace pulvinar::kernels::novelty
