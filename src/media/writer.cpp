#include "media/writer.h"

#include <map>
#include <mutex>
#include <stdexcept>
#include <utility>

#include "core/error.h"
#include "core/log.h"
#include "media/codecs.h"
#include "media/write/destination.h"
#include "media/write/video_encoder.h"

namespace pulvinar::media {

class Writer::Impl {
 public:
  Impl(const Locator& target, const std::shared_ptr<const Tracks>& tracks,
       const PictureFormat& format, EncoderOptions options)
      : start_(tracks->start), format_(format) {
    options.live |= target.live;
    const Encoding encoding = choose_encoding(target, options);
    destination_ = encoding.container != nullptr
                       ? make_container_destination(target, *encoding.container, tracks, options)
                       : make_image_destination(target, options.overwrite);
    if (options.device && !options.device->shares_host_memory() && !encoding.nvenc.empty()) {
      try_nvenc(encoding, *tracks, options);
    }
    if (!encoder_)
      encoder_.emplace(*encoding.encoder, encoding.container, *tracks, format, options);
    destination_->start(encoder_->context());
  }

  [[nodiscard]] std::string encoder() const { return encoder_->context().codec->name; }
  [[nodiscard]] const std::string& fallback_reason() const { return fallback_reason_; }

  void write(const devices::PictureBuffer& picture, const Frame& frame, devices::Device* device,
             ImageView<const float> offsets) {
    if (picture.picture.format != format_) throw std::logic_error("not the writer's format");
    destination_->write_passthrough(frame.passthrough);
    if (!destination_->accept_picture()) return;
    const bool on_gpu = device != nullptr && !device->shares_host_memory();
    encoder_->send(on_gpu ? download(picture.picture, *device) : picture, frame.time - start_,
                   frame.duration, offsets);
    pass_packets_on();
    has_frames_ = true;
  }

  void finish(const PassthroughPackets& trailing) {
    if (std::exchange(finishing_, true)) return;
    encoder_->finish();
    pass_packets_on();
    destination_->write_passthrough(trailing);
    destination_->finish();
    finished_ = true;
  }

  void commit() {
    finish({});
    if (!finished_) throw Error("the video could not be finished, so it was not kept");
    if (has_frames_) destination_->commit();
  }

 private:
  void try_nvenc(const Encoding& encoding, const Tracks& tracks, const EncoderOptions& options) {
    fallback_reason_ = nvenc_problem(*options.device);
    const AVCodec* nvenc = avcodec_find_encoder_by_name(encoding.nvenc.c_str());
    if (fallback_reason_.empty()) {
      try {
        if (nvenc == nullptr) throw Error("this FFmpeg has no " + encoding.nvenc);
        encoder_.emplace(*nvenc, encoding.container, tracks, format_, options);
        return;
      } catch (const Error& error) {  // Too small, too large, or one session too many.
        fallback_reason_ = without_remedy(error);
      }
    }
    static std::once_flag once;
    std::call_once(once, [&] {
      log::info("encoding in software with {}: {}", encoding.encoder->name, fallback_reason_);
    });
  }

  devices::PictureBuffer download(const Picture& picture, devices::Device& device) {
    std::unique_ptr<devices::Queue>& queue = queues_[&device];
    if (!queue) queue = device.make_queue();
    devices::PictureBuffer copy = devices::allocate_picture(device.staging(), format_);
    devices::copy_picture(*queue, copy.picture, picture);
    queue->finish();
    return copy;
  }

  void pass_packets_on() {
    while (const PacketPtr packet = encoder_->receive()) destination_->write_video(*packet);
  }

  double start_;
  PictureFormat format_;
  std::map<devices::Device*, std::unique_ptr<devices::Queue>> queues_;
  std::optional<VideoEncoder> encoder_;
  std::unique_ptr<Destination> destination_;
  std::string fallback_reason_;
  bool has_frames_ = false;
  bool finishing_ = false;
  bool finished_ = false;
};

void check_encoder_options(std::string_view target, const EncoderOptions& options) {
  choose_encoding(locate_output(target), options);
}

Writer::Writer(std::string_view target, std::shared_ptr<const Tracks> tracks,
               const PictureFormat& format, const EncoderOptions& options) {
  if (!tracks) tracks = std::make_shared<Tracks>();
  impl_ = std::make_unique<Impl>(locate_output(target), tracks, format, options);
}

Writer::Writer(Writer&&) noexcept = default;
Writer& Writer::operator=(Writer&&) noexcept = default;
Writer::~Writer() = default;

std::string Writer::encoder() const {
  return impl_->encoder();
}

const std::string& Writer::fallback_reason() const {
  return impl_->fallback_reason();
}

void Writer::write(const devices::PictureBuffer& picture, const Frame& frame,
                   devices::Device* device, ImageView<const float> offsets) {
  impl_->write(picture, frame, device, offsets);
}

void Writer::finish(const PassthroughPackets& trailing) {
  impl_->finish(trailing);
}

void Writer::commit() {
  impl_->commit();
}

}  // namespace pulvinar::media
