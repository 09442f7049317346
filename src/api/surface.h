#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "core/picture.h"
#include "devices/device.h"
#include "kernels/pixels/sample_rules.h"
#include "kernels/rgb/rgb_converter.h"
#include "pulvinar/frame.h"

namespace pulvinar::api {

/// The caller's pixels, checked, and with all that was left open filled in.
class Surface {
 public:
  /// Pixels of one kind can go through the same kernels.
  struct Kind {
    PixelFormat pixels = PixelFormat::i420;
    PictureFormat format;                     ///< Of the picture that the engine sees.
    std::optional<devices::DeviceId> device;  ///< None for the host.

    [[nodiscard]] bool is_grey() const { return pixels == PixelFormat::gray8; }
    [[nodiscard]] bool is_rgb() const {
      return pixels >= PixelFormat::rgb && pixels <= PixelFormat::planar_rgb;
    }

    /// Y'CbCr that the engine cannot read as it is.
    [[nodiscard]] bool needs_unpacking() const {
      return pixels == PixelFormat::yuy2 || pixels == PixelFormat::p010;
    }

    friend bool operator==(const Kind&, const Kind&) = default;
  };

  /// Both throw UsageError.
  explicit Surface(const Frame& frame);
  Surface(const Frame& frame, const Canvas& canvas);

  [[nodiscard]] const Kind& kind() const { return kind_; }

  /// Unless it is RGB, or needs unpacking. A grey one has only its luma.
  [[nodiscard]] Picture picture() const;
  [[nodiscard]] kernels::RgbPicture rgb() const;

  /// Y', Cb and Cr, if it needs unpacking.
  [[nodiscard]] std::array<kernels::Samples, 3> samples() const;

  [[nodiscard]] bool overlaps(const Surface& other) const;

  /// Holds the queue's later work back until the caller's own has finished.
  void await(devices::Queue& queue) const;

 private:
  void lay_out(const Canvas& canvas, const char* owner);

  Kind kind_;
  void* stream_;
  int plane_count_ = 0;
  std::array<ImageView<std::uint8_t>, 3> planes_{};  ///< Their widths are in bytes.
};

/// Throws UsageError unless both its terms are above 0.
void check_pixel_aspect(const Frame& frame);

}  // namespace pulvinar::api
