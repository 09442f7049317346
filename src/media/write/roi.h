#pragma once

#include "core/image_view.h"
#include "media/libav/handles.h"
#include "media/writer.h"

/// Passes per-block quantiser offsets to an encoder, as libav's regions of interest (ROI).
namespace pulvinar::media {

/// Throws UsageError if the encoder, with these options, would ignore the regions.
void check_roi_support(const AVCodec& encoder, const EncoderOptions& options);

/// Enables adaptive quantisation, which the offsets need, if the preset disables it.
void enable_roi(const AVCodec& encoder, const EncoderOptions& options, Dictionary& settings);

/// `offsets` are as for Writer::write.
void attach_offsets(AVFrame& frame, ImageView<const float> offsets);

}  // namespace pulvinar::media
