#pragma once

#include "media/libav/scaler.h"
#include "media/read/orientation.h"
#include "media/tracks.h"

namespace pulvinar::media {

/// Whether the frame's samples have more than 8 bits.
bool is_deep(const AVFrame& frame);

/// Turns decoded frames into upright DeepPictures of one format, with their colours as they are.
class DeepConverter {
 public:
  /// `size` is upright.
  DeepConverter(const AVFrame& first, Size size, const FileTags& tags);

  [[nodiscard]] const DeepFormat& format() const { return format_; }

  /// `frame` is in the host's memory. Once upright, it has the size `fitted`, between black
  /// borders.
  std::shared_ptr<const DeepPicture> convert(const AVFrame& frame, Orientation orientation,
                                             Size fitted);

 private:
  DeepFormat format_;
  Scaler scaler_;
};

}  // namespace pulvinar::media
