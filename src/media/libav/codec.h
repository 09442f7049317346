#pragma once

#include <functional>
#include <memory>
#include <string>

#include "devices/device.h"
#include "media/libav/handles.h"

namespace pulvinar::media {

/// A decoder or an encoder. On NVDEC or NVENC libav waits for the GPU with no limit, so such calls
/// go through Device::call_driver.
class Codec {
 public:
  struct Result {
    int status = 0;
    std::string error;  ///< The first that libav has logged, or its words for a failure.
  };

  /// `gpu` is null in software. `callback_state` is what the context's callbacks use.
  explicit Codec(const AVCodec& codec, devices::Device* gpu = nullptr,
                 std::shared_ptr<void> callback_state = nullptr);
  Codec(const Codec&) = delete;
  Codec& operator=(const Codec&) = delete;
  ~Codec();

  AVCodecContext& operator*() const { return *context_; }
  AVCodecContext* operator->() const { return context_.get(); }

  /// `work` returns a status, and must own all that it uses besides the context. Throws DeviceError
  /// if the GPU hangs.
  Result call(std::function<int(AVCodecContext*)> work) const;

  /// Makes a decoder drop the frames that it holds, and end draining.
  void flush() const;

 private:
  devices::Device* gpu_;
  std::shared_ptr<void> callback_state_;
  CodecPtr context_;
};

}  // namespace pulvinar::media
