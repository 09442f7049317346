#pragma once

#include <cstdio>
#include <functional>
#include <memory>
#include <vector>

#include "media/tracks.h"

namespace pulvinar::media {

/// Passthrough packets in a temporary file, for sound that goes on long without a picture. Its
/// methods throw Error if that file fails.
class PacketSpool {
 public:
  PacketSpool();

  void append(const PassthroughPacket& passthrough);

  /// Gives all of them to `take`, in order.
  void replay(const std::function<void(PassthroughPacket)>& take) const;

 private:
  std::unique_ptr<FILE, int (*)(FILE*)> file_;
  std::vector<std::shared_ptr<const PassthroughTrack>> tracks_;
  std::size_t count_ = 0;
};

}  // namespace pulvinar::media
