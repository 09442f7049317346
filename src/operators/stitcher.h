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

  Stitcher(DeviceContext& context, const RegistrationSettings& settings);

  /// The picture is on the device. One that cannot be joined to those before is left out, with a
  /// warning at the end. Many such in a row are an Error.
  void add(const devices::PictureBuffer& picture);

  /// Throws Error if no frames could be joined, or if the pan is too wide for a plane.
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

  std::optional<Homography> to_key(const Snapshot& snapshot, bool refined);
  void start_with(const Candidate& candidate);

  /// It is known to agree with the key so far.
  void make_key(const Candidate& candidate);
  [[noreturn]] void refuse_as_apart() const;

  DeviceContext& context_;
  RegistrationSettings settings_;
  std::int64_t frames_ = 0;
  std::vector<Kept> kept_;
  std::optional<Candidate> key_;  ///< What the next frame is registered with.
  Homography key_to_first_;
  std::optional<Candidate>
      passed_;  ///< The latest frame that agreed with the key, unless it is that.
  std::int64_t left_out_ = 0;
  int lost_in_a_row_ = 0;
};

}  // namespace pulvinar::operators
