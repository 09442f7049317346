#include "media/grey_image.h"

extern "C" {
#include <libavutil/intreadwrite.h>
}
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "media/libav/image_encoding.h"
#include "media/libav/scaler.h"
#include "media/read/decoder.h"
#include "media/write/destination.h"

namespace pulvinar::media {
namespace {

constexpr float kWhite16 = 65535;

Pixels prepare_grey16(AVFrame& frame, Size size) {
  return prepare_frame(frame, {size, AV_PIX_FMT_GRAY16BE, AVCOL_SPC_SMPTE170M, true});
}

std::uint8_t* grey16_at(const Pixels& pixels, std::ptrdiff_t x, std::ptrdiff_t y) {
  return pixels.planes[0] + y * pixels.strides[0] + 2 * x;
}

void configure_png(AVCodecContext& encoder) {
  encoder.compression_level = 1;
  av_opt_set(encoder.priv_data, "pred", "paeth", 0);
}

}  // namespace

GreyImage read_grey_image(const std::filesystem::path& path) {
  ReaderOptions options;
  options.threads = 1;
  Demuxer demuxer(std::filesystem::absolute(path).string(), options);
  Decoder decoder(demuxer, options);
  const FramePtr decoded = decoder.next();
  if (!decoded || decoder.errors() > 0) {
    throw Error(fmt::format("{} is damaged or cut short; replace it", path.string()));
  }
  GreyImage image{{decoded->width, decoded->height}, {}};
  const FramePtr frame = make_frame();
  const Pixels grey = prepare_grey16(*frame, image.size);
  Scaler().convert(pixels_of(*decoded, ColorMatrix::bt601), grey);
  image.values.reserve(image.size.area());
  for (int y = 0; y < image.size.height; ++y) {
    for (int x = 0; x < image.size.width; ++x) {
      image.values.push_back(static_cast<float>(AV_RB16(grey16_at(grey, x, y))) / kWhite16);
    }
  }
  return image;
}

GreyPngWriter::GreyPngWriter(const std::string& target, bool overwrite)
    : destination_(make_image_destination(locate_output(target), overwrite)) {
  route_libav_log();
}

GreyPngWriter::~GreyPngWriter() = default;

void GreyPngWriter::write(ImageView<const float> image) {
  if (!destination_->accept_picture()) return;
  float peak = 0;
  for (int y = 0; y < image.size.height; ++y) {
    peak = std::max(peak, *std::max_element(image.row(y), image.row(y) + image.size.width));
  }
  const FramePtr frame = make_frame();
  const Pixels grey = prepare_grey16(*frame, image.size);
  for (int y = 0; y < image.size.height; ++y) {
    for (int x = 0; x < image.size.width; ++x) {
      const float share = image(x, y) > 0 ? image(x, y) / peak : 0;
      AV_WB16(grey16_at(grey, x, y), static_cast<std::uint16_t>(std::lround(share * kWhite16)));
    }
  }
  destination_->write_video(*encode_image(AV_CODEC_ID_PNG, *frame, configure_png));
}

void GreyPngWriter::commit() {
  destination_->commit();
}

}  // namespace pulvinar::media
