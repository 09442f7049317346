#pragma once

#include <optional>
#include <vector>

#include "devices/picture_buffer.h"
#include "operators/registration.h"

namespace pulvinar::operators {

/// Joins the frames of a pan in the plane of the middle one. It keeps only those that show enough
/// that is new, and registers each frame with the latest of them, so that errors add up slowly.
class Stitcher {
 public:
  struct Piece {
    std::int64_t frame;      ///< Its place among those that were added.
    Homography to_panorama;  ///< Between the indices of pixels.
  };

  struct Panorama {
    devices::PictureBuffer picture;  ///< On the device, as `format_for_rgb`, and complete.
    std::vector<Piece> pieces;
  };

  Stitcher(Workshop& workshop, const RegistrationSettings& settings);

  /// The picture is on the device. Throws Error if it cannot be joined to the ones before.
  void add(const devices::PictureBuffer& picture);

  /// Throws Error if nothing was added, or if the pan is too wide for a plane.
  Panorama finish();

 private:
  struct Candidate {
    std::int64_t frame;
    devices::PictureBuffer picture;
    Snapshot snapshot;
  };

  struct Kept {
    std::int64_t frame;
    devices::PictureBuffer picture;
    Homography to_first;
  };

  [[nodiscard]] std::optional<Homography> roughly_to_key(const Candidate& candidate);
  void keep(const Candidate& candidate);

  Workshop& workshop_;
  RegistrationSettings settings_;
  std::int64_t frames_ = 0;
  std::vector<Kept> kept_;
  std::optional<Snapshot> key_;      ///< Of the last that was kept.
  std::optional<Candidate> passed_;  ///< The latest frame, unless it was kept.
};

}  // namespace pulvinar::operators
