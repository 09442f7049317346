#pragma once

#include <gst/gst.h>
#include <pulvinar/recogniser.h>
#include <pulvinar/result.h>

#include <functional>
#include <vector>

#include "gst/handles.h"

/// A result in GStreamer's forms. docs/gstreamer.md lists the fields.
namespace pulvinar::gst {

/// Its label, or else "salient".
GQuark type_of(const Region& region);

/// A box that another element has attached to a buffer.
struct UpstreamRegion {
  Rect box;
  std::function<void(const Label&)> attach;
};

void register_record_meta();

/// The record of the frame in `buffer`, for a message or a meta.
Owned<GstStructure> make_record(const Result& result, const GstBuffer* buffer,
                                const GstSegment& segment, bool with_map);

// These need a writable buffer.
void add_record_meta(GstBuffer* buffer, const GstStructure& record);
void add_region_metas(GstBuffer* buffer, const Result& result, bool of_objects);
std::vector<UpstreamRegion> upstream_region_metas(GstBuffer* buffer);

}  // namespace pulvinar::gst
