#pragma once

#include <string>

#include "media/locator.h"
#include "stream/jobs/plan.h"
#include "stream/jobs/report.h"

/// So that a later run does not take a short output for a finished one. While a job runs, a hidden
/// file beside each output marks it, and so outlasts a kill. When it ends, extended attributes take
/// over, which go away when the output is replaced.
namespace pulvinar::stream {

/// The size and the time of change of a file, as text; empty for any other input.
std::string input_version(const std::string& input);

/// Call it before anything is written to `output`. `version` is that of the input before it opened.
void mark_started(const std::string& output, const std::string& version);

/// Returns whether the job's outputs are whole. An interruption is how a live input normally ends.
bool mark_ended(const Job& job, const StreamResult& result);

/// After a run: the same for the outputs that its jobs share, which are committed last.
bool mark_ended(const Plan& plan, const Report& report);

/// Whether `output` is known to be cut short, or to be made of another version of the input.
bool is_outdated(const media::Locator& output, const std::string& version);

}  // namespace pulvinar::stream
