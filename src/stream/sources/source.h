#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <utility>

#include "media/reader.h"
#include "stream/context.h"
#include "stream/job.h"
#include "stream/sources/item.h"

namespace pulvinar::stream {

/// What the outputs must know of a source.
struct SourceInfo {
  media::VideoInfo video;
  std::shared_ptr<const media::Tracks> tracks;
  Size analysis_size;
  Site site;          ///< The first, if there are several.
  bool live = false;  ///< Also if it is only paced.
};

/// The latest frames that reached the outputs, as many as the model remembers.
struct Written {
  std::deque<double> times;
  Clock::time_point at;
};

/// One try at reading and analysing a job. If a device fails, the next takes up where it left off.
struct Attempt {
  const Context& run;
  const Job& job;
  options::Placement placement;
  Units units{};  ///< That it may use; at least one.

  std::optional<SourceInfo> outputs{};  ///< What the outputs were opened for, once they are.
  Written written{};                    ///< By earlier attempts.

  Units used{};  ///< `open_source` fills these two in as it goes, for the blame.
  bool segmented = false;

  /// Whether the outputs need each frame's picture, and not just its analysis.
  [[nodiscard]] bool keeps_pictures() const {
    return !job.video_output.empty() || run.rig.needs().recogniser || run.rig.needs().stages;
  }
};

/// The analysed frames of one input, in order. It reads on threads of its own.
class Source {
 public:
  virtual ~Source() = default;

  [[nodiscard]] const SourceInfo& info() const { return info_; }

  virtual void start() = 0;

  /// Waits for the next frame. Gives none at the end, or once the run is stopped.
  virtual std::optional<Item> next() = 0;

  /// These two are for when `next` has given none.
  virtual media::PassthroughPackets trailing_passthrough() = 0;
  virtual media::Damage damage() = 0;

 protected:
  explicit Source(SourceInfo info) : info_(std::move(info)) {}

  SourceInfo info_;
};

/// Opens the input on the attempt's units, and announces how. The attempt must outlive the source.
std::unique_ptr<Source> open_source(Attempt& attempt);

}  // namespace pulvinar::stream
