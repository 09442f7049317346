#include "stream/sources/live_source.h"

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

void report_outage(const Attempt& attempt, const std::exception_ptr& failure) {
  try {
    if (failure) std::rethrow_exception(failure);
    log::warning("{}: the stream has ended; reconnecting", attempt.name);
  } catch (const Error& error) {
    log::warning("{}: reconnecting, after: {}", attempt.name, error.what());
  }
  attempt.engine.observers().monitor.update(
      attempt.stream, [](StreamStatus& status) { status.state = StreamState::reconnecting; });
}

bool is_past_end(const options::Settings& settings, double time) {
  constexpr double kRoundingSeconds = 1e-4;
  return settings.duration && time >= settings.start + *settings.duration - kRoundingSeconds;
}

}  // namespace

void resume_at(media::ReaderOptions& options, double time) {
  options.first_time = time;
  options.start = 0;
  options.duration.reset();  // The source itself watches for the end.
}

void open_with_retries(const InputSpec& input, const Attempt& attempt, DecodeThread& decoder,
                       media::ReaderOptions options) {
  const options::Settings& settings = *input.settings;
  const Clock::time_point begin = Clock::now();
  const double time_at_begin = options.first_time.value_or(settings.start);
  Backoff backoff(input.services.tuning, settings.reconnects);
  for (bool first = true;; first = false) {
    const std::exception_ptr failure = connection_failure([&] { decoder.open(options); });
    if (!failure) return;
    const bool hopeless = settings.reconnects == 0 || decoder.stop().stop_requested();
    if (first && !hopeless) report_outage(attempt, failure);
    if (!backoff.pause(decoder.stop())) std::rethrow_exception(failure);
    const double time = time_at_begin + seconds_between(begin, Clock::now());
    if (is_past_end(settings, time)) std::rethrow_exception(failure);
    if (options.first_time) options.first_time = time;
  }
}

LiveSource::LiveSource(const InputSpec& input, const Attempt& attempt,
                       std::unique_ptr<DecodeThread> decoder)
    : Source(decoder->connect(Pace::live)),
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
    input_.services.gate.pass(attempt_.stream, input_.settings->open_timeout, decoder_->stop());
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
  while (std::shared_ptr<FrameTask> task = decoder_->read()) {
    media::Frame& frame = task->frame.decoded;
    if (frame.lead_in) {
      decoder_->feed().push(std::move(task), stop);
      continue;
    }
    if (paced) pacer.release(frame, stop);
    latest_frame_ = {frame.time, frame.duration, Clock::now()};
    if (info_.video.live && is_past_end(*input_.settings, frame.time)) return;
    const bool dropped_one = decoder_->feed().offer(std::move(task));
    attempt_.engine.observers().monitor.count_in(attempt_.stream, dropped_one);
    if (paced) pacer.await_next(stop);
  }
}

/// Returns false if the stream is over, and throws if it ends in a failure.
bool LiveSource::reconnect(std::exception_ptr failure) {
  const auto over = [&] {
    return decoder_->stop().stop_requested() || is_past_end(*input_.settings, time_now());
  };
  if (over()) return false;
  if (input_.settings->reconnects != 0) report_outage(attempt_, failure);
  decoder_->close();
  decoder_->feed().forget_history();
  while (backoff_.pause(decoder_->stop()) && !over()) {
    media::ReaderOptions options = reader_options(input_, attempt_);
    options.format = info_.video.format;
    resume_at(options, time_now());
    failure = connection_failure([&] { decoder_->open(options); });
    if (failure) continue;

    backoff_.renew_attempts();
    log::info("{}: connected again", attempt_.name);
    input_.services.log.note_decoder(attempt_.name, decoder_->video());
    attempt_.engine.observers().monitor.update(attempt_.stream, [](StreamStatus& status) {
      status.state = StreamState::running;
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
