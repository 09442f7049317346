#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "pulvinar/export.h"
#include "pulvinar/findings.h"
#include "pulvinar/frame.h"
#include "pulvinar/options.h"
#include "pulvinar/result.h"

namespace pulvinar {

/// Pixels in the host's memory, without padding.
struct Image {
  std::shared_ptr<const std::uint8_t> pixels;
  Size size;
  PixelFormat format = PixelFormat::gray8;
};

/// The vision operators, on frames of your own. To follow a stream with them, give a Processor or a
/// Pipeline the option "stages".
///
/// Frames on a GPU are worked on there, and others on the first of the option "devices". Each call
/// waits for its result, and throws UsageError for a bad frame or parameter. One thread at a time
/// may use it. It keeps its work space from call to call.
class PULVINAR_EXPORT Vision {
 public:
  /// An operator's flags, by their names without the dashes, as in `{{"low", "20"}}`.
  using Parameters = std::vector<std::pair<std::string, std::string>>;

  explicit Vision(const Options& options = {});
  Vision(Vision&&) noexcept;
  Vision& operator=(Vision&&) noexcept;
  ~Vision();

  /// `chain` is as the flag of `pulvinar filter`. If it reads the saliency, that is the one which a
  /// Processor has found in the frame.
  void filter(const Frame& frame, const Canvas& canvas, std::string_view chain,
              const Result* saliency = nullptr);

  /// 255 on 0, as `gray8`.
  Image edges(const Frame& frame, const Parameters& parameters = {});

  /// The strongest first.
  std::vector<Line> lines(const Frame& frame, const Parameters& parameters = {});

  std::vector<Feature> features(const Frame& frame, const Parameters& parameters = {});
  std::vector<Match> match(const Frame& first, const Frame& second,
                           const Parameters& parameters = {});

  /// Throws Error if too few corners agree.
  Registration register_frames(const Frame& first, const Frame& second,
                               const Parameters& parameters = {});

  /// As `rgb`. Throws Error if the frames cannot be joined.
  Image stitch(const std::vector<Frame>& frames, const Parameters& parameters = {});

  /// The disparity of each pixel of the left view, in pixels.
  Map stereo(const Frame& left, const Frame& right, const Parameters& parameters = {});

  /// The strongest first. `rate` is in samples a second.
  std::vector<Chirp> chirplet(const float* samples, std::size_t count, double rate,
                              const Parameters& parameters = {});

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace pulvinar
