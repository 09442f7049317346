#include "stream/jobs/unfinished.h"

#include <sys/xattr.h>

#include "core/log.h"
#include "stream/jobs/file_identity.h"

namespace pulvinar::stream {
namespace {

constexpr const char* kAttribute = "user.pulvinar.unfinished";

}  // namespace

bool mark_unfinished(const Job& job) {
  bool marked = true;
  for (const std::string& output : job.own_outputs()) {
    for (const std::string& file : FileSurvey().existing_files(media::locate_output(output))) {
      marked &= setxattr(file.c_str(), kAttribute, "1", 1, 0) == 0;
    }
  }
  return marked;
}

bool is_unfinished(const std::string& file) {
  return getxattr(file.c_str(), kAttribute, nullptr, 0) >= 0;
}

bool mark_if_unfinished(const Job& job, const StreamResult& result) {
  const bool cut_short = result.outcome == Outcome::interrupted && result.frames > 0;
  if (result.outcome == Outcome::done || (cut_short && result.live)) return true;
  if (cut_short && !mark_unfinished(job)) {
    log::warning("the outputs of {} are cut short; remove them before using --skip-existing",
                 job.name);
  }
  return false;
}

bool mark_if_unfinished(const Plan& plan, const Report& report) {
  bool complete = true;
  for (std::size_t i = 0; i < plan.jobs.size(); ++i)
    complete &= mark_if_unfinished(plan.jobs[i], report.jobs[i]);
  return complete;
}

}  // namespace pulvinar::stream
