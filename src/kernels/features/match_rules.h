#pragma once

#include <bit>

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

/// Few likenesses are high, so most are passed over a run at a time.
struct FindRunMaxima {
  static constexpr int kRun = 32;
  static constexpr int kCost = 8;

  Planes<const float> likenesses;  ///< None is negative.
  Planes<float> maxima;

  constexpr void operator()(int run, int row, int pair) const {
    const float* values = &likenesses[pair](run * kRun, row);
    const int count = std::min(+kRun, likenesses.size.width - run * kRun);
    int most = 0;  // As bits, which are in the same order, and whose maximum is vectorised.
    for (int i = 0; i < count; ++i) most = std::max(most, std::bit_cast<int>(+values[i]));
    maxima[pair](run, row) = std::bit_cast<float>(most);
  }
};

struct ChooseMatches {
  static constexpr int kCost = 200;

  ImageView<const Corner> first;
  ImageView<const Corner> second;
  Planes<const float> likenesses;  ///< A row for each corner of the first.
  Planes<const float> maxima;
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
    const auto for_those_above = [&](const float& bar, const auto& visit) {
      constexpr int kRun = FindRunMaxima::kRun;
      for (int run = 0; run < maxima.size.width; ++run) {
        if (maxima[pair](run, index) <= bar) continue;
        for (int i = run * kRun; i < std::min((run + 1) * kRun, likenesses.size.width); ++i) {
          if (row[i] > bar) visit(i);
        }
      }
    };
    Match best{kNoMatch, limits.likeness};
    for_those_above(best.likeness, [&](int other) {
      if (may_be(second(other, pair))) best = {other, row[other]};
    });
    if (best.partner != kNoMatch) {
      // A squared distance is 2 - 2 likeness. The same corner at another level is no rival.
      const float rivalling = 1 - (1.0001F - best.likeness) / (limits.ratio * limits.ratio);
      const Corner partner = second(best.partner, pair);
      for_those_above(rivalling, [&](int other) {
        const Corner& rival = second(other, pair);
        if (may_be(rival) && !are_within(partner, rival, kSamePlace * partner.scale)) best = {};
      });
    }
    matches(index, pair) = best;
  }
};

/// Leaves each corner of the second picture to the one that is most like it.
struct DropRivals {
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
