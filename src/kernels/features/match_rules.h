#pragma once

#include "kernels/features/describe_rule.h"

/// A place is a corner of the first picture of a pair, and a layer is the pair.
namespace pulvinar::kernels::features {

inline constexpr int kNoMatch = -1;

struct Match {
  int partner = kNoMatch;  ///< Among the second picture's corners.
  float likeness = 0;
};

struct MatchLimits {
  float ratio = 0.8F;      ///< The most for the partner's distance over that of the next best.
  float reach = 0;         ///< Unless 0, a partner is within so many pixels, and of the same level.
  float likeness = 0.75F;  ///< The least. Unrelated descriptors come to about this.
};

struct ChooseMatches {
  static constexpr int kCost = 1000;

  ImageView<const Corner> first;
  ImageView<const Corner> second;
  Planes<const float> likenesses;  ///< A row for each corner of the first.
  MatchLimits limits;
  ImageView<Match> matches;

  constexpr void operator()(int index, int /*y*/, int pair) const {
    constexpr float kSamePlace = 4;
    const Corner own = first(index, pair);
    const auto are_within = [](const Corner& a, const Corner& b, float reach) {
      const Point apart{a.place.x - b.place.x, a.place.y - b.place.y};
      return apart.x * apart.x + apart.y * apart.y <= reach * reach;
    };
    const auto may_be = [&](const Corner& other) {
      return limits.reach == 0 ||
             (other.scale == own.scale && are_within(own, other, limits.reach));
    };
    const float* row = likenesses[pair].row(index);
    Match best{kNoMatch, limits.likeness};
    for (int other = 0; other < likenesses.size.width; ++other) {
      if (row[other] > best.likeness && may_be(second(other, pair))) best = {other, row[other]};
    }
    // Squared distance is 2 - 2 similarity. The ratio test ignores the same corner at another
    // level.
    const float rivalling = 1 - (1.0001F - best.likeness) / (limits.ratio * limits.ratio);
    for (int other = 0; other < likenesses.size.width && best.partner != kNoMatch; ++other) {
      if (row[other] <= rivalling || !may_be(second(other, pair))) continue;
      const Corner& partner = second(best.partner, pair);
      if (!are_within(partner, second(other, pair), kSamePlace * partner.scale)) best = {};
    }
    matches(index, pair) = best;
  }
};

/// Where several corners match one of the second picture, keeps only the most similar.
struct KeepBestMatches {
  static constexpr int kCost = 500;

  ImageView<const Match> matches;
  ImageView<int> partners;

  constexpr void operator()(int index, int /*y*/, int pair) const {
    const Match own = matches(index, pair);
    int rivals = 0;
    for (int other = 0; other < (own.partner == kNoMatch ? 0 : matches.size.width); ++other) {
      const Match& match = matches(other, pair);
      const int wins =
          static_cast<int>(match.likeness > own.likeness) |
          (static_cast<int>(match.likeness == own.likeness) & static_cast<int>(other < index));
      rivals += wins & static_cast<int>(match.partner == own.partner);
    }
    partners(index, pair) = rivals == 0 ? own.partner : kNoMatch;
  }
};

}  // namespace pulvinar::kernels::features
