#include "media/libav/codec.h"

#include <utility>

#include "media/libav/log_bridge.h"

namespace pulvinar::media {

Codec::Codec(const AVCodec& codec, devices::Device* gpu, std::shared_ptr<void> callback_state)
    : gpu_(gpu),
      callback_state_(std::move(callback_state)),
      context_(allocated(avcodec_alloc_context3(&codec))) {
  context_->opaque = callback_state_.get();
}

// If the GPU hangs the context is never freed, since a call that was left behind may resume.
Codec::~Codec() {
  if (gpu_ == nullptr) return;
  gpu_->release_in_driver(
      [context = context_.release(), state = callback_state_] { CodecPtr{context}.reset(); });
}

Codec::Result Codec::call(std::function<int(AVCodecContext*)> work) const {
  const auto result = std::make_shared<Result>();
  auto logged = [result, own = std::move(work), context = context_.get(), state = callback_state_] {
    const LoggedErrors errors;
    result->status = own(context);
    if (result->status < 0 || errors.any()) result->error = errors.explain(result->status);
  };
  gpu_ != nullptr ? gpu_->call_driver(std::move(logged)) : logged();
  return *result;
}

void Codec::flush() const {
  call([](AVCodecContext* own) {
    avcodec_flush_buffers(own);
    return 0;
  });
}

}  // namespace pulvinar::media
