#pragma once

#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "devices/device.h"
#include "media/reader.h"

namespace pulvinar::stream {

/// The hardware decoders that are open when a run ends. The driver closes them one by one, each in
/// tens of milliseconds, and a program that is about to exit need not wait for that. Thread safe.
class DeferredDecoderClose {
 public:
  void keep(media::Reader reader, std::shared_ptr<devices::Device> device) {
    const std::scoped_lock lock(mutex_);
    kept_.push_back({std::move(device), std::move(reader)});
  }

 private:
  struct Entry {
    std::shared_ptr<devices::Device> device;  ///< Outlives its reader.
    media::Reader reader;
  };

  std::mutex mutex_;
  std::vector<Entry> kept_;
};

}  // namespace pulvinar::stream
