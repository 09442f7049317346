#pragma once

#include <gst/base/gstbasetransform.h>
#include <pulvinar/processor.h>

#include <deque>
#include <optional>

#include "gst/analytics.h"
#include "gst/gpu_sharing.h"
#include "gst/handles.h"
#include "gst/properties.h"
#include "gst/timeline.h"
#include "gst/video_format.h"

namespace pulvinar::gst {

/// Takes one stream's buffers through a Processor, while the element is paused or playing. All of
/// it runs under the sink pad's stream lock, and may throw what the library does.
class Filter {
 public:
  Filter(GstBaseTransform* element, Properties& properties, const Options& options);

  /// No frame of another format may be waiting. False if the caps are of no use.
  bool set_format(const GstCaps* caps);

  /// The most frames that are held back, and how long they last.
  [[nodiscard]] int delay() const { return delay_; }
  [[nodiscard]] GstClockTime latency() const;

  [[nodiscard]] Stamp stamp_of(const GstBuffer* buffer) const;

  /// Starts on a frame. With `at_once`, it is the next that `take` gives, and is not held back.
  GstFlowReturn submit(Owned<GstBuffer> buffer, bool at_once);

  /// Notes a frame that came too late to be worth analysing.
  GstFlowReturn skip(const Stamp& stamp);

  /// The oldest frame, finished; null if none is due.
  Owned<GstBuffer> take();

  /// Finishes all frames, and pushes them downstream.
  GstFlowReturn drain();

  /// Drops all frames, and resets the stream's history.
  void flush() noexcept;

 private:
  struct Waiting {
    Owned<GstBuffer> buffer;
    Delivery delivery;
  };

  [[nodiscard]] int choose_delay() const;
  void label_upstream_regions(GstBuffer* buffer);
  Owned<GstBuffer> finish_oldest();

  GstBaseTransform* element_;
  Properties& properties_;
  Processor processor_;
  bool detects_;  ///< The metas are then of objects alone, whose ids would clash with those of
                  ///< regions.
  GpuSharing gpu_sharing_;
  int wanted_delay_;
  int delay_ = 0;
  std::optional<VideoFormat> format_;
  Timeline timeline_;
  Analytics analytics_;
  std::deque<Waiting> waiting_;  ///< One for each of the processor's pending results.
  bool flush_ = false;
};

}  // namespace pulvinar::gst
