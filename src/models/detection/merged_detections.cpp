#include "models/detection/merged_detections.h"

#include <algorithm>
#include <array>
#include <functional>

#include "models/detection/decoding.h"

namespace pulvinar::models {
namespace {

/// Whether each of the left, top, right and bottom is at the window's.
std::array<bool, 4> cut_sides(const Box& box, const Box& bounds) {
  const float margin = 2 + 0.03F * box.side();
  return {box.left<bounds.left + margin,
                   box.top<bounds.top + margin, box.right> bounds.right - margin, box.bottom>
              bounds.bottom -
          margin};
}

/// Whether `later` is of the thing of `kept`, from another window.
bool shows_same(const MergedDetection& kept, const MergedDetection& later) {
  const Detection part{kept.box.clipped(later.bounds), kept.label};
  return is_duplicate(part, {later.box.clipped(kept.bounds), later.label});
}

}  // namespace

Box MergedDetection::completed(const Box& expected) const {
  const auto [left, top, right, bottom] = cut_sides(box, bounds);
  return {left ? std::min(box.left, expected.left) : box.left,
          top ? std::min(box.top, expected.top) : box.top,
          right ? std::max(box.right, expected.right) : box.right,
          bottom ? std::max(box.bottom, expected.bottom) : box.bottom};
}

Box open_bounds(Rect window, Size picture) {
  constexpr float kFar = 1e6F;
  const Box box = Box::of(window);
  return {window.x > 0 ? box.left : -kFar, window.y > 0 ? box.top : -kFar,
          window.x + window.width < picture.width ? box.right : kFar,
          window.y + window.height < picture.height ? box.bottom : kFar};
}

std::vector<MergedDetection> merge_looks(std::span<const Look> looks, Size picture) {
  std::vector<MergedDetection> all;
  for (const Look& look : looks) {
    const Box bounds = open_bounds(look.window, picture);
    for (const Detection& each : look.detections) {
      all.push_back({each, bounds, look.scale,
                     std::ranges::any_of(cut_sides(each.box, bounds), std::identity())});
    }
  }
  std::ranges::stable_sort(all, std::greater(), [](const MergedDetection& each) {
    return std::pair(!each.is_cut, each.confidence);
  });
  std::vector<MergedDetection> kept;
  for (const MergedDetection& each : all) {
    const auto same = std::ranges::find_if(
        kept, [&](const MergedDetection& one) { return shows_same(one, each); });
    if (same == kept.end()) kept.push_back(each);
  }
  return kept;
}

}  // namespace pulvinar::models
