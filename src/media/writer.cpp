#include "media/writer.h"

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
    if (options.device && !options.device->shares_host_memory() && !encoding.nvenc.empty() &&
        !tracks->deep) {
      try_nvenc(encoding, *tracks, options);
    }
    if (!encoder_)
      encoder_.emplace(*encoding.encoder, encoding.container, *tracks, format, options);
    encoder_->store_in(destination_->start(encoder_->context()));
  }

  [[nodiscard]] std::string encoder() const { return encoder_->context().codec->name; }
  [[nodiscard]] const std::string& fallback_reason() const { return fallback_reason_; }

  void write(const devices::PictureBuffer& picture, const Frame& frame, devices::Device* device,
             ImageView<const float> offsets) {
    if (picture.picture.format != format_) throw std::logic_error("not the writer's format");
    if (!destination_->accept_picture()) return;
    const VideoEncoder::Packets packets = unless_lost([&] {
      const double time = frame.time - start_;
      if (frame.deep) return encoder_->encode(*frame.deep, time, frame.duration, offsets);
      return encoder_->encode(picture, device, time, frame.duration, offsets);
    });
    destination_->write_passthrough(frame.passthrough);
    pass_on(packets);
  }

  void finish(const PassthroughPackets& trailing) {
    if (finishing_) return;
    const auto packets =
        is_lost_ ? VideoEncoder::Packets() : unless_lost([&] { return encoder_->finish(); });
    finishing_ = true;
    pass_on(packets);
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
  /// A card may refuse one session and grant the next, so only the lack of NVENC is remembered.
  void try_nvenc(const Encoding& encoding, const Tracks& tracks, const EncoderOptions& options) {
    devices::Device& gpu = *options.device;
    const AVCodec* nvenc = avcodec_find_encoder_by_name(encoding.nvenc.c_str());
    try {
      if (nvenc == nullptr) throw EncoderUnsupported("this FFmpeg has no " + encoding.nvenc);
      if (!lacks_nvenc(gpu)) encoder_.emplace(*nvenc, encoding.container, tracks, format_, options);
      if (encoder_) return;
    } catch (const EncoderUnsupported& error) {
      fallback_reason_ = without_remedy(error);
      nvenc_problem(gpu);  // Finds out whether it is this video, or any.
    } catch (const Error& error) {
      fallback_reason_ = without_remedy(error);
    }
    const auto report = [&] {
      log::info("encoding in software with {}: {}", encoding.encoder->name, fallback_reason_);
    };
    if (!lacks_nvenc(gpu)) return report();
    fallback_reason_ = nvenc_problem(gpu);
    static std::once_flag once;
    std::call_once(once, report);
  }

  template <class Encode>
  VideoEncoder::Packets unless_lost(Encode encode) {
    try {
      return encode();
    } catch (const EncoderLost&) {
      is_lost_ = true;
      throw;
    }
  }

  void pass_on(const VideoEncoder::Packets& packets) {
    for (const PacketPtr& packet : packets) {
      destination_->write_video(*packet);
      has_frames_ = true;
    }
  }

  double start_;
  PictureFormat format_;
  std::optional<VideoEncoder> encoder_;
  std::unique_ptr<Destination> destination_;
  std::string fallback_reason_;
  bool has_frames_ = false;
  bool is_lost_ = false;
  bool finishing_ = false;
  bool finished_ = false;
};

void check_encoder_options(std::string_view target, const EncoderOptions& options) {
  choose_encoding(locate_output(target), options);
}

Writer::Writer(std::string_view target, std::shared_ptr<const Tracks> tracks,
               const PictureFormat& format, const EncoderOptions& options) {
  if (!tracks) tracks = std::make_shared<Tracks>();
  if (options.pixel_aspect) {
    constexpr int kLargestTerm = 65'535;
    const auto changed = std::make_shared<Tracks>(*tracks);
    changed->pixel_aspect = av_d2q(*options.pixel_aspect, kLargestTerm);
    tracks = changed;
  }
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

bool tries_nvenc(std::string_view target, const EncoderOptions& options) {
  return !choose_encoding(locate_output(target), options).nvenc.empty();
}

}  // namespace pulvinar::media
