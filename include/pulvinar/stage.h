#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "pulvinar/result.h"

namespace pulvinar {

/// A step of your own, such as inference with your network. Add it with Options::add_stage.
class Stage {
 public:
  virtual ~Stage() = default;

  /// Gets a batch: the pictures, and what has been found in each so far. Each stream's frames come
  /// once, and in order. It is called on the library's threads, one call at a time, and may block:
  /// files then wait, and live inputs drop frames.
  ///
  /// It returns one JSON value for each frame, which goes into the record's "stages". An empty
  /// string, or an empty vector, stands for null. An exception fails the streams of that batch,
  /// with its message, and no other.
  virtual std::vector<std::string> process(const RgbPictures& pictures,
                                           const std::vector<Result>& results) = 0;
};

struct StageOptions {
  /// The most frames in a batch, from 1 to 256. A batch is whatever is waiting, so most are
  /// smaller.
  int batch = 16;

  /// Where the pictures are handed over.
  Memory memory = Memory::device;

  /// Whether a batch may hold frames of several streams, where their pictures are alike.
  bool mix_streams = false;

  std::array<std::uint64_t, 4> reserved{};  ///< For later versions: leave it zero.
};

}  // namespace pulvinar
