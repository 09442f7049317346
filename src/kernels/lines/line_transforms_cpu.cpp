#include <array>
#include <cmath>
#include <span>
#include <string_view>
#include <vector>

#include "kernels/cpu/parallel.h"
#include "kernels/lines/line_transforms.h"
#include "kernels/sampling.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/lines/line_transforms_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace pulvinar::kernels::cpu::HWY_NAMESPACE {
namespace {

/// A pixel's row is in the upper half of its word, and its column in the lower.
void vote_in_row(const int* pixels, int count, lines::HoughPlane plane, lines::Normal normal,
                 float* HWY_RESTRICT votes) {
  constexpr int kRun = 256;
  std::array<int, kRun> columns;
  for (int first = 0; first < count; first += kRun) {
    const int length = std::min(kRun, count - first);
    for (int i = 0; i < length; ++i) {
      columns[i] = plane.column_of(pixels[first + i] & 0xFFFF, pixels[first + i] >> 16, normal);
    }
    for (int i = 0; i < length; ++i) votes[columns[i]] += 1;
  }
}

void add_shifted(const float* HWY_RESTRICT row, int width, int shift, float weight,
                 float* HWY_RESTRICT sums, int count) {
  const int whole = shift >> 8;
  const float after = weight * static_cast<float>(shift & 255) / 256;
  const float before = weight - after;
  const int end = std::min(count, width - 1 - whole);
  for (int x = std::max(0, -whole); x < end; ++x) {
    sums[x] += before * row[x + whole] + after * row[x + whole + 1];
  }
  if (const int x = -1 - whole; x >= 0 && x < count) sums[x] += after * row[0];
  if (const int x = width - 1 - whole; x >= 0 && x < count) sums[x] += before * row[width - 1];
}

}  // namespace
}  // namespace pulvinar::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pulvinar::kernels::cpu {
namespace {

HWY_EXPORT(vote_in_row);
HWY_EXPORT(add_shifted);

/// Pixels are sorted by direction, so that a row of votes is made at once and stays in the cache.
void vote_for_picture(ImageView<const std::uint8_t> directions, lines::HoughPlane plane,
                      const lines::Normal* normals, ImageView<float> votes) {
  std::array<std::vector<int>, lines::kDirections> pixels;
  for (int y = 0; y < directions.size.height; ++y) {
    const std::string_view row(reinterpret_cast<const char*>(directions.row(y)),
                               directions.size.width);
    for (auto x = row.find_first_not_of('\0'); x < row.size();
         x = row.find_first_not_of('\0', x + 1)) {
      pixels[(directions(x, y) - 1) % lines::kDirections].push_back(y << 16 | static_cast<int>(x));
    }
  }
  const int each = plane.rows_a_step;
  for_each_index(votes.size.height, 4 * votes.size.width, [&](int row) {
    std::fill_n(votes.row(row), votes.size.width, 0);
    const int angle = row - 1 + plane.half_turn();
    const int last = angle / each + lines::kDirectionSlack;
    for (int step = ceil_div(angle, each) - lines::kDirectionSlack; step <= last; ++step) {
      const std::vector<int>& voters = pixels[step % lines::kDirections];
      HWY_DYNAMIC_DISPATCH(vote_in_row)
      (voters.data(), static_cast<int>(voters.size()), plane, normals[row], votes.row(row));
    }
  });
}

}  // namespace

void cast_votes(Workspace /*space*/, Planes<const std::uint8_t> directions, lines::HoughPlane plane,
                const lines::Normal* normals, Planes<float> votes) {
  for_each_index(directions.count, directions.size.area(),
                 [&](int i) { vote_for_picture(directions[i], plane, normals, votes[i]); });
}

void sum_slants(Workspace /*space*/, ImageView<const float> plane, lines::Slants slants,
                Planes<float> sums) {
  constexpr int kSlopesAtOnce = 4;  // Their sums, and a row of the plane, fit the L1 cache.
  const int groups = ceil_div(slants.slopes, kSlopesAtOnce);
  const auto add = HWY_DYNAMIC_DISPATCH(add_shifted);
  for_each_index(sums.count * groups, std::ptrdiff_t{slants.rows} * plane.size.width, [&](int job) {
    const int part = job / groups;
    const int first = job % groups * kSlopesAtOnce;
    const int end = std::min(first + kSlopesAtOnce, slants.slopes);
    const std::span<float> own(sums[part].row(first), sums[part].row(end));
    std::ranges::fill(own, 0);
    for (int y = 0; y < slants.rows; ++y) {
      for (int slope = first; slope < end; ++slope) {
        add(plane.row(part * slants.rows_between + y), plane.size.width, slants.shift_of(slope, y),
            slants.weights[y], sums[part].row(slope), sums.size.width);
      }
    }
    if (!slants.magnitudes) return;
    for (float& sum : own) sum = std::fabs(sum);
  });
}

}  // namespace pulvinar::kernels::cpu
#endif
