#include "media/libav/image_encoding.h"

#include <fmt/core.h>

#include "core/error.h"

namespace pulvinar::media {

PacketPtr encode_image(AVCodecID codec, const AVFrame& frame,
                       const std::function<void(AVCodecContext&)>& configure) {
  const char* const name = avcodec_get_name(codec);
  const AVCodec* found = avcodec_find_encoder(codec);
  if (found == nullptr) {
    throw Error(fmt::format("this FFmpeg has no {} encoder; install a full build", name));
  }
  const CodecPtr encoder(allocated(avcodec_alloc_context3(found)));
  encoder->width = frame.width;
  encoder->height = frame.height;
  encoder->pix_fmt = static_cast<AVPixelFormat>(frame.format);
  encoder->time_base = {1, 1};
  encoder->thread_count = 1;
  configure(*encoder);
  check(avcodec_open2(encoder.get(), found, nullptr), fmt::format("open the {} encoder", name));
  PacketPtr packet = make_packet();
  check(avcodec_send_frame(encoder.get(), &frame), "encode an image");
  check(avcodec_receive_packet(encoder.get(), packet.get()), "encode an image");
  return packet;
}

}  // namespace pulvinar::media
