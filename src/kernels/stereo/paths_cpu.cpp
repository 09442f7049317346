#include <cstring>
#include <vector>

#include "kernels/cpu/parallel.h"
#include "kernels/stereo/paths.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/stereo/paths_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#ifndef PULVINAR_KERNELS_STEREO_VOLUMES
#define PULVINAR_KERNELS_STEREO_VOLUMES
namespace pulvinar::kernels::stereo {

inline constexpr int kBlock = 32;  // A pixel's disparities are padded to a multiple of this.

/// For one pair of views. A row has each pixel's disparities in turn.
struct Volumes {
  ImageView<const Signature> left;
  ImageView<const Signature> right;
  int most;
  ImageView<std::uint8_t> costs;
  ImageView<std::uint8_t> extras;

  [[nodiscard]] int depth() const { return (most / kBlock + 1) * kBlock; }
};

}  // namespace pulvinar::kernels::stereo
#endif

HWY_BEFORE_NAMESPACE();
namespace pulvinar::kernels::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Bytes = hn::CappedTag<std::uint8_t, stereo::kBlock>;
using stereo::Volumes;

/// `mirrored` is room for the right row, reversed and with a row for each byte of its signatures.
void fill_costs(const Volumes& volumes, int y, ImageView<std::uint8_t> mirrored) {
  const Bytes bytes;
  const int width = volumes.left.size.width;
  const int depth = volumes.depth();
  for (int x = 0; x < width; ++x) {
    for (int i = 0; i < 4; ++i) mirrored(width - 1 - x, i) = volumes.right(x, y) >> (8 * i);
  }
  for (int x = 0; x < width; ++x) {
    const auto own = [&](int i) HWY_ATTR {
      return hn::Set(bytes, static_cast<std::uint8_t>(volumes.left(x, y) >> (8 * i)));
    };
    const auto bits0 = own(0), bits1 = own(1), bits2 = own(2), grey = own(3);
    std::uint8_t* costs = &volumes.costs(x * depth, y);
    for (int d = 0; d < depth; d += static_cast<int>(hn::Lanes(bytes))) {
      const auto other = [&](int i)
                             HWY_ATTR { return hn::LoadU(bytes, &mirrored(width - 1 - x + d, i)); };
      const auto bits = hn::Add(hn::Add(hn::PopulationCount(hn::Xor(bits0, other(0))),
                                        hn::PopulationCount(hn::Xor(bits1, other(1)))),
                                hn::PopulationCount(hn::Xor(bits2, other(2))));
      const auto apart = hn::Or(hn::SaturatedSub(grey, other(3)), hn::SaturatedSub(other(3), grey));
      const auto cost = hn::Add(bits, hn::Min(apart, hn::Set(bytes, stereo::kMostGreyCost)));
      const auto lane = hn::Add(hn::Iota(bytes, 0), hn::Set(bytes, static_cast<std::uint8_t>(d)));
      const auto beyond = [&](int last) HWY_ATTR {
        return hn::Gt(lane, hn::Set(bytes, static_cast<std::uint8_t>(std::min(last, 255))));
      };
      const auto seen = hn::IfThenElse(beyond(x), hn::Set(bytes, stereo::kOutsideCost), cost);
      hn::StoreU(hn::IfThenElse(beyond(volumes.most), hn::Set(bytes, stereo::kNeverCost), seen),
                 bytes, costs + d);
    }
  }
}

/// The least cost of reaching each disparity of a path's latest pixel.
class Path {
 public:
  explicit Path(int depth) : depth_(depth) {
    for (auto& row : rows_) {
      row.fill(stereo::kNeverCost);
      std::fill_n(&row[stereo::kBlock], depth, 0);
    }
  }

  /// Moves on to a pixel, and sets `extras` to `earlier` and what the path adds to its costs.
  HWY_INLINE void advance(int grey, const std::uint8_t* HWY_RESTRICT costs,
                          const std::uint8_t* HWY_RESTRICT earlier,
                          std::uint8_t* HWY_RESTRICT extras) {
    const std::uint8_t* HWY_RESTRICT before = &rows_[turn_][stereo::kBlock];
    std::uint8_t* HWY_RESTRICT now = &rows_[turn_ ^= 1][stereo::kBlock];
    const std::uint8_t base = least_;
    const std::uint8_t jump = base + stereo::jump_penalty(grey, grey_);
    const int depth = depth_ & -stereo::kBlock;
    std::uint8_t least = 255;
#ifndef __clang__
#pragma GCC ivdep
#endif
    for (int d = 0; d < depth; ++d) {
      const std::uint8_t step = std::min(before[d - 1], before[d + 1]) + stereo::kStepPenalty;
      const std::uint8_t extra = std::min(std::min(before[d], jump), step) - base;
      const std::uint8_t cost = costs[d] + extra;
      now[d] = cost;
      extras[d] = earlier[d] + extra;
      least = std::min(least, cost);
    }
    least_ = least;
    grey_ = grey;
  }

 private:
  alignas(64) std::array<std::array<std::uint8_t, stereo::kMostDisparity + 1 + 2 * stereo::kBlock>,
                         2> rows_;
  int depth_;
  int turn_ = 0;
  int grey_ = 0;
  std::uint8_t least_ = 0;
};

/// Each step of a path waits for the last, so a few rows take turns.
void follow_rows(const Volumes volumes, int first, int end) {
  constexpr int kRowsAtOnce = 4;
  const int width = volumes.left.size.width;
  const int depth = volumes.depth();
  std::vector<std::uint8_t> mirrored(std::size_t{4} * (width + depth));
  std::vector<std::uint8_t> rightwards(std::size_t{kRowsAtOnce} * width * depth);
  const std::vector<std::uint8_t> zeros(depth);
  for (int top = first; top < end; top += kRowsAtOnce) {
    const int rows = std::min(kRowsAtOnce, end - top);
    for (int i = 0; i < rows; ++i)
      fill_costs(volumes, top + i, {mirrored.data(), {}, width + depth});
    for (const bool back : {false, true}) {
      std::vector<Path> paths(rows, Path(depth));
      for (int step = 0; step < width; ++step) {
        const int x = back ? width - 1 - step : step;
        for (int i = 0; i < rows; ++i) {
          std::uint8_t* kept = &rightwards[(x * kRowsAtOnce + i) * depth];
          paths[i].advance(stereo::grey_of(volumes.left(x, top + i)),
                           &volumes.costs(x * depth, top + i), back ? kept : zeros.data(),
                           back ? &volumes.extras(x * depth, top + i) : kept);
        }
      }
    }
  }
}

HWY_INLINE stereo::Key best_key(const std::uint8_t* costs, const std::uint8_t* extras, int depth) {
  stereo::Key best = 0xFFFF;
  stereo::Key disparity = 0;
  for (int d = 0; d < (depth & -stereo::kBlock); ++d, ++disparity) {
    const auto total = static_cast<stereo::Key>(stereo::total_cost(costs[d], extras[d]));
    best = std::min(best, stereo::key_of(total, disparity));
  }
  return best;
}

void follow_columns(const Volumes volumes, int first, int end, ImageView<stereo::Key> keys,
                    ImageView<float> disparities) {
  const int height = volumes.left.size.height;
  const int depth = volumes.depth();
  std::vector<std::uint8_t> sums(depth);
  for (const bool back : {false, true}) {
    std::vector<Path> paths(end - first, Path(depth));
    for (int step = 0; step < height; ++step) {
      const int y = back ? height - 1 - step : step;
      for (int x = first; x < end; ++x) {
        const std::uint8_t* costs = &volumes.costs(x * depth, y);
        std::uint8_t* extras = &volumes.extras(x * depth, y);
        paths[x - first].advance(stereo::grey_of(volumes.left(x, y)), costs, extras, sums.data());
        if (!back) {
          for (int d = 0; d < depth; d += stereo::kBlock)
            std::memcpy(extras + d, &sums[d], stereo::kBlock);
          continue;
        }
        const stereo::Key best = keys(x, y) = best_key(costs, sums.data(), depth);
        const auto total = [&](int offset) {
          const int d = std::clamp((best & 255) + offset, 0, volumes.most);
          return stereo::total_cost(costs[d], sums[d]);
        };
        disparities(x, y) = stereo::refined(best, volumes.most, total(-1), total(1));
      }
    }
  }
}

}  // namespace
}  // namespace pulvinar::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pulvinar::kernels::cpu {
namespace {

HWY_EXPORT(follow_rows);
HWY_EXPORT(follow_columns);

}  // namespace

void follow_paths(Workspace space, stereo::Views views, Planes<stereo::Key> keys,
                  Planes<float> disparities) {
  constexpr int kStrip = 64;  // Columns whose paths fit the L1 cache.
  const Size size = keys.size;
  const auto room = space.take<std::uint8_t>(
      {size.width * round_up(views.most + 1, stereo::kBlock), size.height}, 2);
  for (int i = 0; i < keys.count; ++i) {
    const stereo::Volumes volumes{views.left[i], views.right[i], views.most, room[0], room[1]};
    for_each_range(size.height, 2 * size.width, [&](int first, int end) {
      HWY_DYNAMIC_DISPATCH(follow_rows)(volumes, first, end);
    });
    for_each_index(ceil_div(size.width, kStrip), 4 * kStrip * size.height, [&](int strip) {
      const int end = std::min((strip + 1) * kStrip, size.width);
      HWY_DYNAMIC_DISPATCH(follow_columns)(volumes, strip * kStrip, end, keys[i], disparities[i]);
    });
  }
}

}  // namespace pulvinar::kernels::cpu
#endif
