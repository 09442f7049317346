#pragma once

#include <cstddef>
#include <vector>

#include "options/settings.h"
#include "stream/jobs/job.h"

namespace pulvinar::stream {

struct Plan {
  std::vector<Job> jobs;
  std::vector<Job> skipped;  ///< Their outputs exist.

  /// Whether existing outputs may be replaced: as asked, or since each of them is unfinished.
  bool overwrite = false;
};

/// Turns the inputs and outputs of `settings` into jobs, and makes the folders that their names
/// call for. With no output and no status page, each file gets a name like NAME.saliency.mp4 in the
/// current folder. Whether an input can be read is left to its job, so that it stops no other.
///
/// Throws, before anything is written: UsageError if an output is an input or another output, or
/// does not suit the encoder's options, and Error if one exists or has no folder.
Plan make_plan(const options::Settings& settings);

/// The same for a single input, which is numbered `stream`. Throws UsageError for a folder.
Plan plan_one(const options::Settings& settings, int stream);

/// The jobs of `make_plan`, of which those that are done are skipped, whatever `settings` say of
/// that. It makes no folder, and objects to no output that exists.
Plan survey(const options::Settings& settings);

}  // namespace pulvinar::stream
