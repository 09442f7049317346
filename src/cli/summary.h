#pragma once

#include "stream/jobs/plan.h"
#include "stream/jobs/report.h"

namespace pulvinar::cli {

/// Names each input that failed, and says what was written.
void log_summary(const stream::Plan& plan, const stream::Report& report);

/// The same for programs, on standard output.
void print_json_summary(const stream::Plan& plan, const stream::Report& report);

/// The sizes of the inputs and of their videos, with a warning for each that has grown.
void log_bytes(const stream::Plan& plan, const stream::Report& report);

}  // namespace pulvinar::cli
