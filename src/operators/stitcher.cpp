#include "operators/stitcher.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/error.h"
#include "core/limits.h"
#include "operators/mosaic.h"

namespace pulvinar::operators {
namespace {

constexpr std::size_t kMostKept = 256;
constexpr double kMostPanoramaPixels = 64e6;  // Its sums take a gigabyte.

/// A frame is kept once a corner of it has moved by this share of its side.
constexpr double kNewShare = 0.2;

std::array<Homography::Image, 4> corners_of(Size size, const Homography& transform) {
  const double right = size.width - 1;
  const double bottom = size.height - 1;
  return {transform.map(0, 0), transform.map(right, 0), transform.map(0, bottom),
          transform.map(right, bottom)};
}

bool has_moved_far(Size size, const Homography& transform) {
  return !std::ranges::equal(corners_of(size, transform), corners_of(size, {}),
                             [&](auto a, auto b) {
                               return std::abs(a.x - b.x) < kNewShare * size.width &&
                                      std::abs(a.y - b.y) < kNewShare * size.height;
                             });
}

[[noreturn]] void refuse_as_too_wide() {
  throw Error(
      fmt::format("the panorama would be over {} pixels wide or high, or {:.0f} million in all; "
                  "stitch a shorter part of the pan",
                  limits::kFrameSide, kMostPanoramaPixels / 1e6));
}

/// The pixels that a picture covers.
Rect bounds_of(Size size, const Homography& transform) {
  double left = limits::kFrameSide, top = left, right = -left, bottom = -left;
  for (const auto& [x, y, depth] : corners_of(size, transform)) {
    if (!(depth > 0 && std::max(std::abs(x), std::abs(y)) < 2 * limits::kFrameSide))
      refuse_as_too_wide();
    left = std::min(left, std::round(x));
    top = std::min(top, std::round(y));
    right = std::max(right, std::round(x));
    bottom = std::max(bottom, std::round(y));
  }
  return {static_cast<int>(left), static_cast<int>(top), static_cast<int>(right - left) + 1,
          static_cast<int>(bottom - top) + 1};
}

Rect enclosing(Rect a, Rect b) {
  const int left = std::min(a.x, b.x);
  const int top = std::min(a.y, b.y);
  return {left, top, std::max(a.x + a.width, b.x + b.width) - left,
          std::max(a.y + a.height, b.y + b.height) - top};
}

}  // namespace

Stitcher::Stitcher(Workshop& workshop, const RegistrationSettings& settings)
    : workshop_(workshop), settings_(settings) {}

std::optional<Homography> Stitcher::roughly_to_key(const Candidate& candidate) {
  RegistrationSettings rough = settings_;
  rough.refined = false;
  const auto found = register_views(workshop_, candidate.snapshot, *key_, rough);
  return found ? std::optional(Homography{found->homography}) : std::nullopt;
}

void Stitcher::add(const devices::PictureBuffer& picture) {
  Candidate candidate{frames_++, picture, Snapshot(workshop_, picture.picture, settings_)};
  if (!key_) return keep(candidate);
  std::optional<Homography> to_key = roughly_to_key(candidate);
  const auto is_far = [&] {
    return !to_key || has_moved_far(picture.picture.format.size, *to_key);
  };
  if (is_far() && passed_) {
    keep(*std::exchange(passed_, std::nullopt));
    to_key = roughly_to_key(candidate);
  }
  if (is_far()) return keep(candidate);
  passed_ = std::move(candidate);
}

void Stitcher::keep(const Candidate& candidate) {
  if (kept_.size() == kMostKept) {
    throw Error(fmt::format("a panorama has room for {} views; stitch a shorter part of the pan",
                            kMostKept));
  }
  Homography to_first;
  if (key_) {
    const auto found = register_views(workshop_, candidate.snapshot, *key_, settings_);
    if (!found) {
      throw Error(
          fmt::format("frame {} shares too few corners with frame {}; give views that overlap, in "
                      "order and without a cut",
                      candidate.frame, kept_.back().frame));
    }
    to_first = kept_.back().to_first * Homography{found->homography};
  }
  kept_.push_back({candidate.frame, candidate.picture, to_first});
  key_ = candidate.snapshot;
}

Stitcher::Panorama Stitcher::finish() {
  if (passed_) keep(*std::exchange(passed_, std::nullopt));
  if (kept_.empty()) throw UsageError("there is nothing to stitch; give a frame");
  const auto size_of = [](const Kept& kept) { return kept.picture.picture.format.size; };
  const Kept& middle = kept_[(kept_.size() - 1) / 2];
  const Homography to_middle = middle.to_first.inverse();
  Rect whole = bounds_of(size_of(middle), {});
  for (const Kept& kept : kept_) {
    whole = enclosing(whole, bounds_of(size_of(kept), to_middle * kept.to_first));
  }
  const Size size{whole.width, whole.height};
  if (std::max(size.width, size.height) > limits::kFrameSide || size.area() > kMostPanoramaPixels) {
    refuse_as_too_wide();
  }

  Panorama panorama;
  Mosaic mosaic(workshop_, size);
  for (const Kept& kept : kept_) {
    const Homography there =
        Homography::similarity(1, -whole.x, -whole.y) * to_middle * kept.to_first;
    mosaic.add(kept.picture.picture, there, bounds_of(size_of(kept), there));
    panorama.pieces.push_back({kept.frame, there.over<double>(std::abs(there.at[8]))});
  }
  panorama.picture = mosaic.finish();
  workshop_.queue().finish();
  return panorama;
}

}  // namespace pulvinar::operators
