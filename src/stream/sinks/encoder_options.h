#pragma once

#include "media/writer.h"
#include "options/settings.h"

namespace pulvinar::stream {

/// As far as the settings alone decide them.
inline media::EncoderOptions encoder_options(const options::Settings& settings) {
  media::EncoderOptions options;
  options.codec = settings.codec;
  options.quality = settings.quality;
  options.preset = settings.preset;
  options.steered = settings.product == options::Product::encoded;
  if (!settings.shows_view()) {
    using enum media::KeptTags;
    options.tags = settings.strip_tags ? none : options.steered ? all : for_posting;
  }
  options.overwrite = settings.overwrite;
  options.tls = settings.connection().tls;
  return options;
}

/// Whether a video output would take more than 8 bits.
inline bool keeps_depth(const options::Settings& settings) {
  return !settings.shows_view() && media::can_keep_depth(encoder_options(settings));
}

}  // namespace pulvinar::stream
