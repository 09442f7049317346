#include "media/write/roi.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

#include "core/error.h"
#include "media/text.h"

namespace pulvinar::media {
namespace {

constexpr int kBlockSide = 16;  // Both encoders keep one offset for each such block.
constexpr int kPartsPerStep = 4;

bool is_x264(const AVCodec& encoder) {
  return std::string_view(encoder.name) == "libx264";
}

/// Blocks that are side by side with one offset are one region.
std::vector<AVRegionOfInterest> regions_of(Size picture, int bits, ImageView<const float> offsets) {
  const int quantiser_range = 51 + 6 * (bits - 8);  // libav takes an offset as a share of it.
  const auto cell_of = [](int begin, int end, int pixels, int cells) {
    return (begin + end) * cells / (2 * pixels);
  };
  std::vector<AVRegionOfInterest> regions;
  for (int top = 0; top < picture.height; top += kBlockSide) {
    const int bottom = std::min(top + kBlockSide, picture.height);
    const float* row = offsets.row(cell_of(top, bottom, picture.height, offsets.size.height));
    for (int left = 0; left < picture.width; left += kBlockSide) {
      const int right = std::min(left + kBlockSide, picture.width);
      const float steps = row[cell_of(left, right, picture.width, offsets.size.width)];
      const AVRational offset{static_cast<int>(std::lround(steps * kPartsPerStep)),
                              quantiser_range * kPartsPerStep};
      if (left > 0 && regions.back().qoffset.num == offset.num) {
        regions.back().right = right;
      } else {
        regions.push_back({sizeof(AVRegionOfInterest), top, bottom, left, right, offset});
      }
    }
  }
  return regions;
}

}  // namespace

void check_roi_support(const AVCodec& encoder, const EncoderOptions& options) {
  if (!is_among(encoder.name, "libx264 libx265")) {
    throw UsageError(
        fmt::format("{} cannot be told where people look; write a .mp4 or .mkv file with --codec "
                    "libx264 or libx265",
                    encoder.name));
  }
  if (is_x264(encoder) && options.quality == 0) {
    throw UsageError("--quality 0 is lossless, so no bits can be moved; give 1 or more");
  }
}

// The offsets are added to those of adaptive quantisation, and are dropped without it.
void enable_roi(const AVCodec& encoder, const EncoderOptions& options, Dictionary& settings) {
  if (is_x264(encoder)) return settings.set("aq-mode", 1);
  if (is_among(options.preset, "ultrafast superfast")) {
    av_dict_set(settings.address(), "x265-params", ":aq-mode=1:aq-strength=1", AV_DICT_APPEND);
  }
}

void attach_offsets(AVFrame& frame, ImageView<const float> offsets) {
  const int bits = av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame.format))->comp[0].depth;
  const std::vector<AVRegionOfInterest> regions =
      regions_of({frame.width, frame.height}, bits, offsets);
  const std::size_t bytes = regions.size() * sizeof(AVRegionOfInterest);
  const AVFrameSideData* side_data =
      allocated(av_frame_new_side_data(&frame, AV_FRAME_DATA_REGIONS_OF_INTEREST, bytes));
  std::memcpy(side_data->data, regions.data(), bytes);
}

}  // namespace pulvinar::media
