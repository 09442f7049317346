#include "stream/job_runner.h"

#include <algorithm>
#include <cmath>
#include <exception>
#include <new>
#include <utility>

#include "core/error.h"
#include "core/log.h"
#include "stream/sources/lane.h"

namespace pulvinar::stream {
namespace {

bool contains(const Units& units, const Unit* unit) {
  return std::ranges::find(units, unit) != units.end();
}

std::string message_of(const std::exception& error) {
  if (dynamic_cast<const std::bad_alloc*>(&error) == nullptr) return error.what();
  return "out of memory; use a smaller --size, or fewer inputs at once";
}

/// Null if the run is stopped meanwhile, which is no failure of what has been written so far.
std::unique_ptr<Source> open_unless_stopped(Attempt& attempt) {
  try {
    return open_source(attempt);
  } catch (const Error&) {
    if (!attempt.run.stop.stop_requested()) throw;
    return nullptr;
  }
}

}  // namespace

JobRunner::JobRunner(const Context& run, const Job& job, MetadataWriter* shared_metadata,
                     std::function<void()> on_live)
    : run_(run),
      job_(job),
      shared_metadata_(shared_metadata),
      on_live_(std::move(on_live)),
      attempt_{.run = run, .job = job, .placement = run.placement} {}

JobResult JobRunner::run() {
  bool committing = false;
  try {
    run_attempts();
    committing = true;
    if (outputs_ && outputs_->frames() > 0) outputs_->commit(trailing_);
    result_.outcome = complete_ ? Outcome::done : Outcome::interrupted;
  } catch (const std::exception& error) {
    if (!outputs_ && run_.stop.stop_requested()) {
      result_.outcome = Outcome::interrupted;
    } else {
      result_.outcome = Outcome::failed;
      result_.error = message_of(error);
      if (!committing) keep_recording();
    }
  }
  if (outputs_) result_.frames = outputs_->frames();
  outputs_.reset();
  return result_;
}

void JobRunner::run_attempts() {
  attempt_.units = run_.rig.working_units();
  if (attempt_.units.empty()) {
    throw DeviceError("every device has failed; see 'pulvinar devices', or use --devices cpu");
  }
  if (run_.rig.needs().recogniser) {
    spared_ = spare_for_recognition(attempt_.units, run_.settings, run_.placement);
  }
  while (!run_.stop.stop_requested()) {
    try {
      return attempt();
    } catch (const DeviceError& error) {
      if (!prepare_retry()) throw;
      log::warning("{}: moving on to the remaining devices, after: {}", job_.name, error.what());
    }
  }
}

void JobRunner::attempt() {
  attempt_.written = written_;
  const std::unique_ptr<Source> source = open_unless_stopped(attempt_);
  if (!source) return;
  if (!outputs_) {
    outputs_.emplace(run_, job_, source->info(), shared_metadata_);
    attempt_.outputs = source->info();
    if (source->info().video.live) on_live_();
  }
  show_start(source->info());
  source->start();
  while (std::optional<Item> item = source->next()) {
    const double time = item->frame.time;
    outputs_->write(std::move(*item));
    note_written(time);
  }
  complete_ = !run_.stop.stop_requested();
  if (complete_) trailing_ = source->trailing_passthrough();
  warn_of_damage(source->damage());
}

void JobRunner::show_start(const SourceInfo& source) {
  const media::VideoInfo& video = source.video;
  std::optional<std::int64_t> expected = video.frame_count;
  if (!expected && video.duration)
    expected = std::llround(*video.duration * video.frame_rate.value());
  run_.observers.monitor.update(job_.stream, [&](StreamStatus& status) {
    status.state = StreamState::running;
    status.live = source.live;
    status.devices = attempt_.segmented ? run_.rig.describe() : describe(source.site);
    status.frames_expected = expected;
    // What an earlier attempt had in flight is read again from a file, and lost from a camera.
    if (video.live) status.dropped = status.frames_in - status.frames_out;
    status.frames_in = status.frames_out + status.dropped;
  });
}

void JobRunner::note_written(double time) {
  written_.at = Clock::now();
  written_.times.push_back(time);
  if (written_.times.size() > models::kFramesOfMemory) written_.times.pop_front();
}

// Each retry has fewer units than the one before, or has given up segments, so retries end.
bool JobRunner::prepare_retry() {
  run_.rig.retire_broken_units();
  const Units working = run_.rig.working_units();
  const Units& suspects =
      run_.rig.needs().stages ? attempt_.units : attempt_.used;  // A stage may be on any.
  const bool all_work =
      std::ranges::all_of(suspects, [&](const Unit* unit) { return contains(working, unit); });
  if (attempt_.used.empty() || !can_reopen(job_.input)) return false;
  if (all_work && attempt_.segmented) {
    attempt_.placement = options::Placement::streams;  // One decoder needs less memory.
  } else if (all_work) {
    std::erase(attempt_.units, attempt_.used.front());
  }
  std::erase_if(attempt_.units, [&](const Unit* unit) { return !contains(working, unit); });
  if (attempt_.units.empty() && contains(working, spared_)) {
    attempt_.units.push_back(std::exchange(spared_, nullptr));
  }
  return !attempt_.units.empty();
}

// What a camera showed cannot be had again, so its outputs are finished even after a failure.
void JobRunner::keep_recording() {
  if (!outputs_ || !attempt_.outputs->live || outputs_->frames() == 0) return;
  try {
    outputs_->commit({});
  } catch (const std::exception& error) {
    log::debug("{}: {}", job_.name, error.what());
  }
}

void JobRunner::warn_of_damage(const media::Damage& damage) {
  result_.damaged = damage.errors;
  if (damage.errors > 0) {
    log::warning("{}: {} damaged part{} of the video could not be decoded in full", job_.name,
                 damage.errors, damage.errors == 1 ? "" : "s");
  }
  if (damage.changed_track) {
    log::warning(
        "{}: a part is left out, as it is on another video track; run the streams that "
        "were joined one by one",
        job_.name);
  }
  result_.incomplete = damage.changed_track || (damage.truncated && complete_);
  if (damage.truncated && complete_) {
    log::warning("{}: the file is truncated; the outputs hold the {} frames that are left",
                 job_.name, outputs_->frames());
  }
}

}  // namespace pulvinar::stream
