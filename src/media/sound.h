#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace pulvinar::media {

struct Sound {
  std::vector<float> samples;  ///< The mean of the channels, with full scale at 1.
  int rate = 0;                ///< Samples a second.
};

/// Reads a WAV file, or FLAC, AIFF, Ogg or MP3. Throws Error if it is none of those, or has more
/// than `most_samples`. It warns of damage, and leaves that out.
Sound read_sound(const std::string& file, std::size_t most_samples);

}  // namespace pulvinar::media
