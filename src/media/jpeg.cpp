#include "media/jpeg.h"

#include "media/libav/image_encoding.h"
#include "media/libav/log_bridge.h"
#include "media/libav/scaler.h"

namespace pulvinar::media {
namespace {

constexpr int kJpegQuantiser = 5;  // From 2, the finest, to 31.

void configure_jpeg(AVCodecContext& encoder) {
  encoder.color_range = AVCOL_RANGE_JPEG;
  encoder.flags |= AV_CODEC_FLAG_QSCALE | AV_CODEC_FLAG_BITEXACT;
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
  const PacketPtr packet = encode_image(AV_CODEC_ID_MJPEG, *frame, configure_jpeg);
  return {packet->data, packet->data + packet->size};
}

}  // namespace pulvinar::media
