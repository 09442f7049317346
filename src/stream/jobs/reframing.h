#pragma once

#include <memory>

#include "options/settings.h"
#include "stream/jobs/job.h"
#include "stream/stages/reframe_stages.h"

namespace pulvinar::stream {

/// Null unless the settings are those of `reframe`. It reads no file.
std::shared_ptr<Reframing> describe_reframing(const Job& job, const options::Settings& settings,
                                              bool needs_few_frames);

/// Reads the given path, and looks for black bars. Throws Error.
void prepare_reframing(Reframing& reframing, const std::string& input,
                       const std::string& given_path, const options::Settings& settings);

}  // namespace pulvinar::stream
