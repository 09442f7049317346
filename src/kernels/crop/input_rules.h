#pragma once

#include "kernels/crop/crop_rules.h"
#include "kernels/crop/input_writer.h"
#include "kernels/portable.h"

namespace pulvinar::kernels::crop {

constexpr bool is_within(Rect area, int x, int y) {
  return x >= area.x && x < area.x + area.width && y >= area.y && y < area.y + area.height;
}

template <class T>
PULVINAR_PORTABLE void store_input(const InputFormat& format, Levels rgb, T* image, int x, int y) {
  const int pixel = y * format.size.width + x;
  for (int channel = 0; channel < 3; ++channel) {
    const float level = rgb[format.is_bgr ? 2 - channel : channel];
    image[format.channels_last ? 3 * pixel + channel : channel * format.size.area() + pixel] =
        static_cast<T>((level - format.mean[channel]) / format.deviation[channel]);
  }
}

}  // namespace pulvinar::kernels::crop
