#pragma once

#include <gst/gst.h>
#include <pulvinar/result.h>

#include <cstdint>
#include <map>
#include <vector>

#include "gst/metas.h"

/// These do nothing unless GStreamer had analytics metas when this was built.
namespace pulvinar::gst {

/// Gives one stream's regions, or else its objects, as analytics metas.
class Analytics {
 public:
  /// Results come in order, each with its writable buffer.
  void add_metas(GstBuffer* buffer, const Result& result, bool of_objects);

 private:
  struct Track {
    GstClockTime first_seen;
    std::int64_t last_frame;
  };

  void add_meta(GstBuffer* buffer, std::int64_t frame, const Region& region, GQuark type);

  std::map<std::int64_t, Track> tracks_;  ///< By their ids.
};

/// Those of a writable buffer.
std::vector<UpstreamRegion> upstream_analytics_objects(GstBuffer* buffer);

}  // namespace pulvinar::gst
