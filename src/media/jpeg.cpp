#include "media/jpeg.h"

#include "core/error.h"
#include "media/libav/log_bridge.h"
#include "media/libav/scaler.h"

namespace pulvinar::media {
namespace {

constexpr int kJpegQuantiser = 5;  // From 2, the finest, to 31.

CodecPtr open_jpeg_encoder(const PixelType& type) {
  const AVCodec* codec = avcodec_find_encoder(AV_CODEC_ID_MJPEG);
  if (codec == nullptr) throw Error("this FFmpeg has no JPEG encoder; install a full build");
  CodecPtr encoder(allocated(avcodec_alloc_context3(codec)));
  encoder->width = type.size.width;
  encoder->height = type.size.height;
  encoder->pix_fmt = type.format;
  encoder->color_range = AVCOL_RANGE_JPEG;
  encoder->time_base = {1, 1};
  encoder->flags |= AV_CODEC_FLAG_QSCALE | AV_CODEC_FLAG_BITEXACT;
  encoder->thread_count = 1;
  check(avcodec_open2(encoder.get(), codec, nullptr), "open the JPEG encoder");
  return encoder;
}

}  // namespace

JpegEncoder::JpegEncoder() : scaler_(std::make_unique<Scaler>()) {
  route_libav_log();
}

JpegEncoder::~JpegEncoder() = default;

std::string JpegEncoder::encode(const Picture& picture, Size size) {
  const PixelType type{size, AV_PIX_FMT_YUV420P, space_of(ColorMatrix::bt601), true};
  const FramePtr frame = make_frame();
  scaler_->convert(pixels_of(picture), prepare_frame(*frame, type));
  frame->quality = kJpegQuantiser * FF_QP2LAMBDA;

  const CodecPtr encoder = open_jpeg_encoder(type);
  const PacketPtr packet = make_packet();
  check(avcodec_send_frame(encoder.get(), frame.get()), "encode a JPEG");
  check(avcodec_receive_packet(encoder.get(), packet.get()), "encode a JPEG");
  return {packet->data, packet->data + packet->size};
}

}  // namespace pulvinar::media
