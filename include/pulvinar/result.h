#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "pulvinar/export.h"
#include "pulvinar/geometry.h"

namespace pulvinar {

namespace api {
struct Access;
}

/// A saliency map at the analysis size, in the model's own units, as `--maps` writes it. Its rows
/// have no padding. It covers the whole frame.
struct Map {
  std::shared_ptr<const float> values;  ///< Complete, and kept for as long as this is.
  Size size;
};

/// Where pixels are handed over.
enum class Memory {
  host,
  device,  ///< Where they are: on the GPU that has decoded them, or else on the host.
};

/// Pictures of one size, one after the other and without padding. A pixel is a byte each of red,
/// green and blue.
struct RgbPictures {
  /// Complete, and kept for as long as this is. A GPU's memory is used again once it is let go, so
  /// keep it until your work on it has finished.
  std::shared_ptr<const std::uint8_t> pixels;
  Size size;
  int count = 0;
  std::optional<int> cuda_device;  ///< None for the host.
};

/// The part of a frame that reframing keeps, in its pixels.
struct CropWindow {
  Point corner;  ///< Top left. It may lie between pixels.
  Size size;
};

/// A connected salient area.
class PULVINAR_EXPORT Region {
 public:
  /// Follows the area through a shot. It counts from 1, and a stream never uses one twice.
  [[nodiscard]] std::int64_t id() const;

  /// In pixels of the frame; inside it, and never empty.
  [[nodiscard]] Rect box() const;

  /// Its greatest heat, from 0 to 1.
  [[nodiscard]] float score() const;

  /// What the model of the option "recognize" takes it for, in UTF-8. Empty if it is nothing known.
  [[nodiscard]] std::string label() const;

  /// In the label, from 0 to 1; 0 without one.
  [[nodiscard]] float confidence() const;

 private:
  friend api::Access;
  struct State;
  explicit Region(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

/// A thing that the network of the option "detect" has found.
class PULVINAR_EXPORT Object {
 public:
  /// Follows it through a shot. It counts from 1, apart from the ids of regions.
  [[nodiscard]] std::int64_t id() const;

  /// In pixels of the frame; inside it, and never empty.
  [[nodiscard]] Rect box() const;

  /// The detector's class, in UTF-8, and its latest confidence in that, from 0 to 1.
  [[nodiscard]] std::string label() const;
  [[nodiscard]] float confidence() const;

  /// The same box, with what the option "recognize" takes it for if "recognize-on" is "objects".
  /// A Recogniser can learn from it.
  [[nodiscard]] Region region() const { return region_; }

 private:
  friend class Result;
  explicit Object(Region region) : region_(std::move(region)) {}

  Region region_;
};

/// What was found in one frame. It never changes, copies are cheap, any thread may read it, and it
/// may outlive what made it.
class PULVINAR_EXPORT Result {
 public:
  /// The input's place among a Pipeline's, or the number that a Processor was given.
  [[nodiscard]] int stream() const;

  [[nodiscard]] std::int64_t frame() const;  ///< Counts a stream's results from 0.
  [[nodiscard]] double time() const;         ///< In seconds.
  [[nodiscard]] Size size() const;           ///< Of the frame.
  [[nodiscard]] bool cut() const;            ///< Whether a new shot starts here.
  [[nodiscard]] Point peak() const;          ///< The most salient place.
  [[nodiscard]] std::vector<Region> regions() const;
  [[nodiscard]] std::vector<Object> objects() const;  ///< None without the option "detect".

  /// None unless the options are those of Options::reframe.
  [[nodiscard]] std::optional<CropWindow> crop() const;

  /// "crop", "fit" or "split"; empty if there is no crop.
  [[nodiscard]] std::string layout() const;

  /// The lower or right pane of a split screen, of which `crop` is the other.
  [[nodiscard]] std::optional<CropWindow> second_crop() const;

  /// The frame itself. Throws UsageError unless Options::keep_pixels has asked for it.
  [[nodiscard]] RgbPictures pixels() const;

  /// The frame's record, as `--meta` writes it, without the line feed. It also holds what the
  /// option "stages" has found.
  [[nodiscard]] std::string json() const;

  /// The map in the host's memory.
  [[nodiscard]] Map map() const;

  /// The `cuda_device` of the Frame. A Pipeline's results have none.
  [[nodiscard]] std::optional<int> cuda_device() const;

  /// The map in the memory of `cuda_device()`, where it was computed. That memory is used again
  /// once it is let go, so keep it until your work on it has finished. Throws UsageError if there
  /// is no such device.
  [[nodiscard]] Map cuda_map() const;

 private:
  friend api::Access;
  struct State;
  explicit Result(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

}  // namespace pulvinar
