#pragma once

#include <memory>
#include <string_view>

#include "pulvinar/stage.h"
#include "stream/jobs/job.h"

namespace pulvinar::api {

/// Puts a caller's Stage into graphs. Throws UsageError for a bad argument.
stream::CustomOperator user_operator(std::string_view name, std::shared_ptr<Stage> stage,
                                     const StageOptions& options);

}  // namespace pulvinar::api
