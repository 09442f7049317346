#pragma once

#include <span>
#include <string>

#include "stream/engine/device_pool.h"
#include "stream/engine/frame_context.h"
#include "watch/storage/event_store.h"

namespace pulvinar::watch {

/// A frame's picture, with nothing drawn on it.
class Snapshot {
 public:
  /// The frame has kPicture, which this shares.
  Snapshot(const stream::FrameContext& frame, const stream::LogicalDevice& host);

  /// With square pixels. Only a few threads do this at once, so that a storm that sets off every
  /// camera costs no frames. Throws DeviceError if the picture's GPU has failed.
  [[nodiscard]] std::string jpeg() const;

  /// Where regions of the frame are in that file.
  [[nodiscard]] SnapshotRegions locate(std::span<const models::Region> regions) const;

 private:
  devices::PictureBuffer pixels_;
  const stream::LogicalDevice* holder_;
  const stream::LogicalDevice* host_;
  Size size_;
};

}  // namespace pulvinar::watch
