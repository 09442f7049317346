#pragma once

#include <pulvinar/pulvinar.h>

#include <ostream>
#include <string>
#include <vector>

namespace pulvinar::test {

/// A frame that owns its pixels: a textured scene, in which a red square moves to the right.
class SceneFrame {
 public:
  /// `gap` is the bytes between rows.
  explicit SceneFrame(int index, PixelFormat format = PixelFormat::i420, Size size = {64, 48},
                      int gap = 0);

  [[nodiscard]] Frame frame() const;
  [[nodiscard]] Canvas canvas();

  /// All the planes in a row, with their gaps.
  [[nodiscard]] const std::string& bytes() const { return bytes_; }

 private:
  Frame layout_;
  std::string bytes_;
};

/// Writes the first SceneFrames as a video of 25 frames a second, and returns `path`.
std::string write_scene(const std::string& path, int frames, Size size = {64, 48});

/// As `--maps` writes them.
std::string map_bytes(const Result& result);

/// The records and the maps of some results, to be compared at once.
struct Transcript {
  std::string records;
  std::string maps;

  void add(const Result& result);
  friend bool operator==(const Transcript&, const Transcript&) = default;
  friend void PrintTo(const Transcript& transcript, std::ostream* out) {
    *out << transcript.records;
  }
};

/// Of the first SceneFrames, one by one.
Transcript transcript_of(Processor processor, int frames, PixelFormat format = PixelFormat::i420,
                         int gap = 0);

inline Options on_cpu() {
  return Options{{"devices", "cpu"}};
}

}  // namespace pulvinar::test
