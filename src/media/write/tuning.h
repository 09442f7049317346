#pragma once

#include "media/libav/handles.h"
#include "media/writer.h"

namespace pulvinar::media {

/// Throws UsageError if the encoder has no such quality or preset.
void check_tuning(const AVCodec& encoder, const EncoderOptions& options);

/// Sets the encoder's options for quality, preset, threads and latency. The context has its size
/// and rate, and is not open yet.
void tune(AVCodecContext& context, const EncoderOptions& options, Dictionary& settings);

}  // namespace pulvinar::media
