#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pulvinar/export.h"
#include "pulvinar/frame.h"
#include "pulvinar/options.h"
#include "pulvinar/recogniser.h"
#include "pulvinar/result.h"

namespace pulvinar {

/// Analyses one stream of frames that the caller supplies. For the same Y'CbCr frames and times,
/// its maps and records are those of the command line.
///
/// Frames may change their size, format or device at any time, which acts as `reset`. One thread at
/// a time may use a Processor. Those of a process that have the same model and devices share them,
/// and their frames are batched together.
///
/// A call that throws UsageError has changed nothing. After a DeviceError the frame concerned is
/// lost, and later ones go to the devices that still work.
class PULVINAR_EXPORT Processor {
 public:
  /// Opens the devices and reads the model, unless another Processor has. `stream` only labels the
  /// results. Throws UsageError, DeviceError, or Error for a model that cannot be read.
  explicit Processor(const Options& options = {}, int stream = 0);

  Processor(Processor&&) noexcept;
  Processor& operator=(Processor&&) noexcept;
  ~Processor();

  /// Analyses a frame, and waits for its result. The first of each size takes longer. Throws
  /// UsageError if the frame is malformed or on a GPU that is not among `devices`, or if results
  /// are pending.
  Result process(const Frame& frame);

  /// Starts on a frame, and returns as soon as its pixels have been read. It waits while the
  /// devices are far behind, but never for a `pop`. A pending result holds about 0.3 MB, and
  /// with "recognize" a copy of its frame.
  void push(const Frame& frame);

  /// Waits for the oldest pending result. Gives none, at once, if none is pending.
  std::optional<Result> pop();

  /// Drops the pending results, and acts as `reset`.
  void discard();

  /// Frames that were pushed, and whose results have not been popped.
  [[nodiscard]] int pending() const;

  /// How many frames to keep pending for the most frames a second. It is 1 until the first frame,
  /// and then depends on the device and the analysis size.
  [[nodiscard]] int ideal_pending() const;

  /// Draws the view of `result`, which is that of `frame`. The canvas is complete on return. Pixels
  /// that nothing is drawn on come out as they went in. Results may be drawn in any order, or not
  /// at all.
  void draw(const Result& result, const Frame& frame, const Canvas& canvas);

  /// Changes an option of the scope `drawing`, such as "view" or "opacity", from the next `draw`
  /// on. The first change to the panel acts as `reset`, and earlier results lack its other maps.
  /// Throws UsageError for any other option.
  void set(std::string_view name, std::string_view value);

  /// Says that the next frame does not follow from the last, as after a seek. Pending results stay,
  /// and frame numbers and region ids count on.
  void reset();

  /// The devices that it may use, such as "cuda:0" or "cpu".
  [[nodiscard]] std::vector<std::string> devices() const;

  /// What names its regions. What that learns, no other Processor does. Throws UsageError without
  /// the option "recognize".
  [[nodiscard]] Recogniser recogniser() const;

  /// Waits for that to name boxes which something else has found in `frame`. A box outside the
  /// frame gets no name. Throws UsageError as `process` and `recogniser` do.
  std::vector<Label> recognize(const Frame& frame, const std::vector<Rect>& boxes);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace pulvinar
