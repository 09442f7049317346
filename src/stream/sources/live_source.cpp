#include "stream/sources/live_source.h"

#include <malloc.h>

#include <algorithm>
#include <string>
#include <utility>

#include "core/error.h"
#include "core/log.h"

namespace pulvinar::stream {
namespace {

/// Returns the Error that `work` throws, or null. Those that no new connection can mend go on.
template <class Work>
std::exception_ptr connection_failure(Work work) {
  try {
    work();
    return nullptr;
  } catch (const DeviceError&) {
    throw;
  } catch (const UsageError&) {
    throw;
  } catch (const Error&) {
    return std::current_exception();
  }
}

/// Shows the cause in the stream's status; only the first of an outage gets a warning.
void report_outage(const Attempt& attempt, const std::exception_ptr& failure) {
  std::string cause = "the stream has ended";
  try {
    if (failure) std::rethrow_exception(failure);
  } catch (const Error& error) {
    cause = error.what();
  }
  bool is_new = false;
  attempt.engine.observers().monitor.update(attempt.stream, [&](StreamStatus& status) {
    is_new = std::exchange(status.state, StreamState::reconnecting) != StreamState::reconnecting;
    status.error = cause;
  });
  if (!is_new) return log::debug("{}: {}", attempt.name, cause);
  if (!failure) return log::warning("{}: {}; reconnecting", attempt.name, cause);
  log::warning("{}: reconnecting, after: {}", attempt.name, cause);
}

/// The key frames of a camera that gave no picture in time may be further apart than that. Returns
/// whether this is such a failure, and then gives the next attempt longer.
bool wait_longer_after(const std::exception_ptr& failure, media::ReaderOptions& options) {
  constexpr std::chrono::milliseconds kLongest = std::chrono::minutes(1);
  try {
    std::rethrow_exception(failure);
  } catch (const media::NoPictureError&) {
    options.key_frame_timeout =
        std::min(2 * std::max(options.key_frame_timeout, options.open_timeout), kLongest);
    return true;
  } catch (const Error&) {
    return false;
  }
}

bool is_past_end(const options::Settings& settings, double time) {
  constexpr double kRoundingSeconds = 1e-4;
  return settings.duration && time >= settings.start + *settings.duration - kRoundingSeconds;
}

/// Keeps an attempt to connect at `time` from outlasting the run's duration by much.
void end_in_time(media::ReaderOptions& options, const options::Settings& settings, double time) {
  if (!settings.duration) return;
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(
      to_duration(std::max(settings.start + *settings.duration - time, 1.0)));
  options.open_timeout = std::min(options.open_timeout, left);
  options.key_frame_timeout = std::min(options.key_frame_timeout, left);
}

}  // namespace

void resume_at(media::ReaderOptions& options, double time) {
  options.first_time = time;
  options.first_time_at = Clock::now();
  if (options.duration) *options.duration += options.start;
  options.start = 0;
}

void open_with_retries(const InputSpec& input, const Attempt& attempt, DecodeThread& decoder,
                       media::ReaderOptions options, bool expects_outages) {
  const options::Settings& settings = *input.settings;
  const Clock::time_point begin = Clock::now();
  const double time_at_begin = options.first_time.value_or(settings.start);
  Backoff backoff(input.services.tuning, settings.reconnects);
  while (true) {
    const std::exception_ptr failure = connection_failure([&] { decoder.open(options); });
    if (!failure) return;
    expects_outages |= wait_longer_after(failure, options);
    if (!expects_outages || settings.reconnects == 0 || decoder.stop().stop_requested()) {
      std::rethrow_exception(failure);
    }
    report_outage(attempt, failure);
    if (!backoff.pause(decoder.stop())) std::rethrow_exception(failure);
    const double time = time_at_begin + seconds_between(begin, Clock::now());
    if (is_past_end(settings, time)) std::rethrow_exception(failure);
    end_in_time(options, settings, time);
  }
}

LiveSource::LiveSource(const InputSpec& input, const Attempt& attempt,
                       std::unique_ptr<DecodeThread> decoder)
    : Source(decoder->connect()),
      input_(input),
      attempt_(attempt),
      backoff_(input.services.tuning, input.settings->reconnects),
      decoder_(std::move(decoder)) {}

void LiveSource::start() {
  decoder_->feed().begin_run(true);
  decoder_->start([this] {
    try {
      work();
      decoder_->feed().end_run();
    } catch (...) {
      decoder_->feed().end_run(std::current_exception());
    }
  });
}

void LiveSource::work() {
  if (!info_.video.live) {
    input_.services.start_barrier.arrive_and_wait(attempt_.stream, input_.settings->open_timeout,
                                                  decoder_->stop());
    return read_connection();
  }
  while (true) {
    const Clock::time_point begin = Clock::now();
    const std::exception_ptr failure = connection_failure([&] { read_connection(); });
    const double lasted = seconds_between(begin, Clock::now());
    if (lasted > input_.services.tuning.longest_backoff_seconds) backoff_.relax();
    if (!reconnect(failure)) return;
  }
}

void LiveSource::read_connection() {
  const bool paced = input_.settings->realtime;
  const std::stop_token stop = decoder_->stop();
  Pacer pacer;
  // Frames are dropped singly here, before the reader would skip to a key frame.
  CatchUp catch_up(paced ? 0 : 0.75 * decoder_->video().longest_wait);
  for (int count = 0; std::shared_ptr<FrameTask> task = decoder_->read(); count += count < 2) {
    media::Frame& frame = task->frame.decoded;
    if (frame.lead_in) {
      decoder_->feed().push(std::move(task), stop);
      continue;
    }
    if (paced) pacer.release(frame, stop);
    latest_frame_ = {frame.time, frame.duration, Clock::now()};
    if (info_.video.live && is_past_end(*input_.settings, frame.time)) return;
    if (frame.skipped > 0) note_skipped(*task, count < 2);
    const Clock::time_point deadline = catch_up.deadline(frame, Clock::now());
    const bool dropped_one = decoder_->offer(std::move(task), deadline);
    attempt_.engine.observers().monitor.count_in(attempt_.stream, dropped_one);
    if (paced) pacer.await_next(stop);
  }
}

/// At the start, packets have waited for the stages and the outputs to be set up.
void LiveSource::note_skipped(FrameTask& task, bool at_start) {
  constexpr std::chrono::minutes kQuiet{1};
  const std::int64_t skipped = task.frame.decoded.skipped;
  task.frame.intervals += static_cast<int>(skipped);
  attempt_.engine.observers().monitor.update(attempt_.stream, [&](StreamStatus& status) {
    status.frames_in += skipped;
    status.dropped += skipped;
  });
  if (at_start) return;
  const Clock::time_point now = Clock::now();
  if (const auto before = std::exchange(latest_skip_, now); before && now - *before < kQuiet) {
    return;
  }
  log::warning(
      "{}: decoding cannot keep up, and skips to key frames; lower the camera's size or rate, or "
      "decode on a GPU",
      attempt_.name);
}

/// Returns false if the stream is over, and throws if it ends in a failure.
bool LiveSource::reconnect(std::exception_ptr failure) {
  const auto over = [&] {
    return decoder_->stop().stop_requested() || is_past_end(*input_.settings, time_now());
  };
  if (over() || decoder_->reader().duration_passed()) return false;
  if (input_.settings->reconnects != 0) report_outage(attempt_, failure);
  media::ReaderOptions options = reader_options(input_, attempt_);
  options.connection.udp_first = decoder_->video().over_udp;
  decoder_->close();
  decoder_->feed().forget_recent_frames();
  options.format = info_.video.format;
  while (backoff_.pause(decoder_->stop()) && !over()) {
    resume_at(options, time_now());
    end_in_time(options, *input_.settings, time_now());
    failure = connection_failure([&] { decoder_->open(options); });
    if (failure) {
      wait_longer_after(failure, options);
      report_outage(attempt_, failure);
      continue;
    }

    backoff_.renew_attempts();
    malloc_trim(0);  // The new threads use other arenas, so what the old ones freed would stay.
    log::info("{}: connected again", attempt_.name);
    input_.services.log.note_decoder(attempt_.name, decoder_->video());
    attempt_.engine.observers().monitor.update(attempt_.stream, [](StreamStatus& status) {
      status.state = StreamState::running;
      status.error.clear();
      ++status.reconnects;
    });
    return true;
  }
  if (failure && !over()) std::rethrow_exception(failure);
  return false;
}

/// The stream's clock goes on through an outage.
double LiveSource::time_now() const {
  return latest_frame_.time +
         std::max(latest_frame_.duration, seconds_between(latest_frame_.seen, Clock::now()));
}

}  // namespace pulvinar::stream
