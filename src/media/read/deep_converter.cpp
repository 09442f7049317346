#include "media/read/deep_converter.h"

extern "C" {
#include <libavutil/mastering_display_metadata.h>
}

#include <algorithm>
#include <cstring>
#include <utility>

#include "media/read/tone_mapper.h"

namespace pulvinar::media {
namespace {

/// What the video says overrules its container.
template <class Levels>
std::optional<Levels> find_levels(const AVFrame& frame, AVFrameSideDataType in_frame,
                                  const FileTags& tags, AVPacketSideDataType in_container) {
  Levels levels{};
  if (const AVFrameSideData* side = av_frame_get_side_data(&frame, in_frame)) {
    std::memcpy(&levels, side->data, std::min(sizeof levels, side->size));
  } else if (const auto found = tags.light_levels.find(in_container);
             found != tags.light_levels.end()) {
    std::memcpy(&levels, found->second.data(), std::min(sizeof levels, found->second.size()));
  } else {
    return std::nullopt;
  }
  return levels;
}

ColorMatrix untagged_matrix_of(const AVFrame& frame) {
  return is_hdr(frame.color_trc) ? ColorMatrix::bt2020
                                 : customary_matrix({frame.width, frame.height});
}

std::shared_ptr<DeepPicture> with_borders(const DeepPicture& picture, const PixelType& type) {
  auto whole = std::make_shared<DeepPicture>(type.size);
  const int left = (type.size.width - picture.planes[0].size.width) / 4 * 2;
  const int top = (type.size.height - picture.planes[0].size.height) / 4 * 2;
  for (std::size_t index = 0; index < picture.planes.size(); ++index) {
    const ImageView<std::uint16_t> from = picture.planes.at(index);
    const ImageView<std::uint16_t> to = whole->planes.at(index);
    const int subsampling = index == 0 ? 1 : 2;
    const std::uint16_t black = index > 0 ? 512 : (type.full_range ? 0 : 64);
    for (int y = 0; y < to.size.height; ++y) std::fill_n(to.row(y), to.size.width, black);
    for (int y = 0; y < from.size.height; ++y) {
      std::copy_n(from.row(y), from.size.width, &to(left / subsampling, top / subsampling + y));
    }
  }
  return whole;
}

}  // namespace

bool is_deep(const AVFrame& frame) {
  return pixels_of(frame, ColorMatrix::bt709).type.traits().comp[0].depth > 8;
}

DeepConverter::DeepConverter(const AVFrame& first, Size size, const FileTags& tags) {
  format_.type = pixels_of(first, untagged_matrix_of(first)).type;
  format_.type.size = size;
  format_.type.format = AV_PIX_FMT_YUV420P10;
  format_.primaries = first.color_primaries;
  format_.transfer = first.color_trc;
  format_.display =
      find_levels<AVMasteringDisplayMetadata>(first, AV_FRAME_DATA_MASTERING_DISPLAY_METADATA, tags,
                                              AV_PKT_DATA_MASTERING_DISPLAY_METADATA);
  format_.content = find_levels<AVContentLightMetadata>(first, AV_FRAME_DATA_CONTENT_LIGHT_LEVEL,
                                                        tags, AV_PKT_DATA_CONTENT_LIGHT_LEVEL);
}

std::shared_ptr<const DeepPicture> DeepConverter::convert(const AVFrame& frame,
                                                          Orientation orientation, Size fitted) {
  auto picture = std::make_shared<DeepPicture>(orientation.turned(fitted));
  scaler_.convert(pixels_of(frame, untagged_matrix_of(frame)), pixels_of(*picture, format_.type));
  if (!orientation.is_upright()) {
    const auto stored = std::exchange(picture, std::make_shared<DeepPicture>(fitted));
    turn_upright(*stored, orientation, *picture);
  }
  return fitted == format_.type.size ? picture : with_borders(*picture, format_.type);
}

}  // namespace pulvinar::media
