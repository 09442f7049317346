#include "media/read/deep_converter.h"

extern "C" {
#include <libavutil/mastering_display_metadata.h>
}

#include <cstring>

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
                                                          Orientation orientation) {
  auto stored = std::make_shared<DeepPicture>(orientation.turned(format_.type.size));
  scaler_.convert(pixels_of(frame, untagged_matrix_of(frame)), pixels_of(*stored, format_.type));
  if (orientation.is_upright()) return stored;
  auto upright = std::make_shared<DeepPicture>(format_.type.size);
  turn_upright(*stored, orientation, *upright);
  return upright;
}

}  // namespace pulvinar::media
