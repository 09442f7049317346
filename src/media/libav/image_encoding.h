#pragma once

#include <functional>

#include "media/libav/handles.h"

namespace pulvinar::media {

/// `frame` as an image file. `configure` adds what is particular to the codec.
PacketPtr encode_image(AVCodecID codec, const AVFrame& frame,
                       const std::function<void(AVCodecContext&)>& configure);

}  // namespace pulvinar::media
