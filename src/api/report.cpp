#include "api/report_state.h"
#include "core/error.h"
#include "core/redact.h"

namespace pulvinar {

int Report::stream() const {
  return state_->job.stream;
}

std::string Report::input() const {
  return state_->job.input;
}

std::string Report::name() const {
  return state_->job.name;
}

Outcome Report::outcome() const {
  switch (state_->result.outcome) {
    case stream::Outcome::done:
      return Outcome::done;
    case stream::Outcome::interrupted:
      return Outcome::interrupted;
    case stream::Outcome::failed:
      return Outcome::failed;
    default:
      return state_->skipped ? Outcome::skipped : Outcome::not_started;
  }
}

std::string Report::error() const {
  return redact(state_->result.error);
}

std::string Report::output(std::string_view option) const {
  if (option == "output") return state_->job.video_output;
  if (option == "meta") return state_->job.meta_output;
  if (option == "maps") return state_->job.maps_output;
  if (option == "events") return state_->job.events_output;
  if (option == "save-path") return state_->job.path_output;
  throw UsageError("an input's outputs are 'output', 'meta', 'maps', 'events' and 'save-path'");
}

std::int64_t Report::frames() const {
  return state_->result.frames;
}

std::int64_t Report::dropped() const {
  return state_->result.dropped;
}

std::int64_t Report::damaged() const {
  return state_->result.damaged;
}

bool Report::incomplete() const {
  return state_->result.incomplete;
}

}  // namespace pulvinar
