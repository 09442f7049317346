#pragma once

#include <span>

#include "devices/picture_buffer.h"
#include "operators/chirps.h"
#include "operators/registration.h"

/// Pictures of what the operators find. Those that take a context are enqueued on its device.
namespace pulvinar::operators {

/// The cells, from 0 to 1, as a heat map. `pool` must be host memory.
devices::PictureBuffer color_grid(devices::BufferPool& pool, const models::Grid& grid,
                                  const PictureFormat& format);

/// The picture as `transform` maps it into one of `size`, on black.
devices::PictureBuffer warp_picture(DeviceContext& context, const Picture& picture,
                                    const Homography& transform, Size size);

/// The two side by side, with some of the matches joined.
devices::PictureBuffer draw_matches(DeviceContext& context, const Picture& first,
                                    const Picture& second, std::span<const Match> matches);

/// The signal's spectrogram, over 40 dB, with a stroke for each chirp and numbers on the axes.
devices::PictureBuffer draw_chirps(DeviceContext& context, const Signal& signal,
                                   const ChirpSettings& settings, std::span<const Chirp> chirps);

}  // namespace pulvinar::operators
