#pragma once

#include <optional>
#include <span>
#include <string>

#include "stream/engine/device_pool.h"
#include "stream/engine/frame_context.h"
#include "watch/storage/event_store.h"

namespace pulvinar::watch {

/// A frame's picture in the host's memory, with nothing drawn on it.
class Snapshot {
 public:
  /// The frame has kPicture. None if its GPU has failed, which the engine finds out by itself.
  static std::optional<Snapshot> of(const stream::FrameContext& frame,
                                    const stream::LogicalDevice& host);

  /// With square pixels.
  [[nodiscard]] std::string jpeg() const;

  /// Where regions of the frame are in that file.
  [[nodiscard]] Sighting sighting(std::span<const models::Region> regions) const;

 private:
  Snapshot(devices::PictureBuffer picture, Ratio pixel_aspect);

  devices::PictureBuffer picture_;
  Size size_;
};

}  // namespace pulvinar::watch
