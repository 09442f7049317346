#pragma once

#include "media/libav/pixels.h"
#include "media/tracks.h"

namespace pulvinar::media {

/// The nearest to `format` that the encoder takes and that players of its codec play.
PixelType choose_pixel_type(const AVCodec& encoder, const PictureFormat& format);

/// Sets size, pixel format, shape and colour tags, for pictures converted from `format` to `type`.
void describe_pictures(AVCodecContext& context, const PixelType& type, const PictureFormat& format,
                       const Tracks& tracks);

/// One that holds the input's times exactly, where codec and container allow it.
AVRational choose_time_base(const AVCodec& encoder, const AVOutputFormat* container,
                            const Tracks& tracks);

/// Adds HDR's static metadata to the settings of libx265.
void state_light_levels(const DeepFormat& format, Dictionary& settings);

}  // namespace pulvinar::media
