#pragma once

#include <gst/gst.h>

/// The element works in place, so it forwards queries. These functions amend the answers.
namespace pulvinar::gst {

void add_latency(GstQuery* query, GstClockTime latency);

/// Asks upstream for `held` more buffers, and for frames that are cropped already.
void amend_allocation(GstQuery* query, unsigned held);

}  // namespace pulvinar::gst
