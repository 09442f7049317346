#include "stream/engine/stream.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <csignal>
#include <new>
#include <optional>
#include <utility>

#include "core/log.h"
#include "stream/engine/admission.h"
#include "stream/engine/engine.h"
#include "stream/engine/frame_router.h"
#include "stream/engine/sink_set.h"

namespace pulvinar::stream {
namespace {

std::string message_of(const std::exception& error) {
  if (dynamic_cast<const std::bad_alloc*>(&error) == nullptr) return error.what();
  return "out of memory; use a smaller --size, or fewer inputs at once";
}

/// Takes one stream's frames from its source to its sinks, on the calling thread.
class StreamRunner {
 public:
  /// `sinks` are open already if an earlier runner has lost one of them.
  StreamRunner(Engine& engine, const StreamSpec& spec, std::stop_token stop,
               std::optional<SinkSet>& sinks)
      : spec_(spec),
        monitor_(engine.observers().monitor),
        router_(engine, *spec.schedule, spec.number),
        attempt_{engine, router_, spec.number, spec.name, std::move(stop)},
        spared_(spec.spared),
        sinks_(sinks) {}

  /// Does not throw. With no result, a sink needs the input again from its start.
  std::optional<StreamResult> run() {
    bool committing = false;
    try {
      run_attempts();
      committing = true;
      commit();
      result_.outcome = complete_ ? Outcome::done : Outcome::interrupted;
    } catch (const std::exception& error) {
      if (dynamic_cast<const SinkLost*>(&error) != nullptr && attempt_.can_reopen) {
        attempt_.engine.devices().retire_broken();
        log::warning("{}: starting its video again, after: {}", spec_.name, error.what());
        return std::nullopt;
      }
      const bool failed = sinks_ || !attempt_.stop.stop_requested();
      result_.outcome = failed ? Outcome::failed : Outcome::interrupted;
      if (failed) result_.error = message_of(error);
      if (!committing) keep_recording();
    }
    return result_;
  }

 private:
  void run_attempts() {
    attempt_.devices = working_ = attempt_.engine.devices().require_working();
    if (attempt_.devices.size() > 1) std::erase(attempt_.devices, spared_);
    while (!attempt_.stop.stop_requested()) {
      try {
        return read_source();
      } catch (const Refusal&) {
        throw;
      } catch (const OutOfMemory& error) {
        close_source();
        attempt_.engine.reclaim_memory();
        if (!prepare_retry()) throw;
        log::warning("{}: trying again, after: {}", spec_.name, error.what());
      } catch (const DeviceError& error) {
        close_source();
        if (!prepare_retry()) throw;
        log::warning("{}: moving on to the remaining devices, after: {}", spec_.name, error.what());
      }
    }
  }

  void read_source() {
    attempt_.used.clear();
    attempt_.several_decoders = false;
    try {
      source_ = spec_.source(attempt_);
    } catch (const Error&) {
      if (!attempt_.stop.stop_requested()) throw;
      return;  // Being stopped is no failure of what has been written so far.
    }
    const SourceInfo& info = source_->info();
    if (!sinks_ || !attempt_.earlier) {
      attempt_.earlier = info;
      attempt_.earlier->stop = attempt_.stop;
    }
    if (sinks_) {
      sinks_->reopen(info);
    } else {
      sinks_.emplace(*spec_.schedule, *attempt_.earlier, attempt_.engine.observers(), spec_.number);
      if (spec_.on_open) spec_.on_open(info);
    }
    router_.connect(info.placement, info.format);
    show_start(info);
    source_->start();
    write_frames(attempt_.stop);
    complete_ = !attempt_.stop.stop_requested();
    warn_of_damage(source_->finish());
    if (complete_) trailing_ = source_->trailing();
  }

  void write_frames(const std::stop_token& stop) {
    while (const std::shared_ptr<FrameTask> task = router_.front(stop)) {
      if (source_) source_->complete(task->frame);
      sinks_->write(*task);
      const media::Frame& decoded = task->frame.decoded;
      const double latency = seconds_between(decoded.arrival - decoded.held_back, Clock::now());
      router_.pop();
      ++result_.frames;
      monitor_.update(spec_.number, [&](StreamStatus& status) {
        status.frames_out = result_.frames;
        if (status.live) status.latency.add(latency);
      });
    }
  }

  void close_source() {
    if (source_) source_->finish();
    attempt_.resume = router_.disconnect();
    for (FrameContext* frame : router_.kept_frames()) {
      if (source_) source_->complete(*frame);
    }
    source_.reset();
  }

  void commit() {
    close_source();
    if (!sinks_ || !attempt_.earlier) return;
    router_.drain();
    if (spec_.schedule->drains()) write_frames({});
    if (result_.frames > 0) sinks_->commit(trailing_);
  }

  // What a camera showed cannot be had again, so its outputs are finished even after a failure.
  void keep_recording() {
    try {
      if (attempt_.earlier && attempt_.earlier->format.live) commit();
    } catch (const std::exception& error) {
      log::debug("{}: {}", spec_.name, error.what());
    }
  }

  void show_start(const SourceInfo& source) {
    const media::VideoInfo& video = source.video;
    std::optional<std::int64_t> expected = video.frame_count;
    if (!expected && video.duration) {
      expected = std::llround(*video.duration * video.frame_rate.value());
    }
    const std::int64_t kept = result_.frames + std::ssize(router_.kept_frames());
    monitor_.update(spec_.number, [&](StreamStatus& status) {
      status.state = StreamState::running;
      status.error.clear();
      status.live = source.format.live;
      status.devices = attempt_.several_decoders ? attempt_.engine.devices().describe()
                                                 : source.placement.describe();
      status.frames_expected = expected;
      // What an earlier attempt had in flight is read again from a file, and lost from a camera.
      if (video.live) status.dropped = status.frames_in - kept;
      status.frames_in = kept + status.dropped;
    });
  }

  // Retries end: unless it follows new frames, each has fewer devices or decoders than the one
  // before, or is one of a few on that device.
  bool prepare_retry() {
    // With the last of these, a file waits until it has a GPU to itself.
    constexpr std::array kMemoryFactors{1, 3, 1000};
    DevicePool& pool = attempt_.engine.devices();
    pool.retire_broken();
    if (attempt_.used.empty() || !attempt_.can_reopen) return false;
    if (std::exchange(frames_at_retry_, result_.frames) < result_.frames) futile_retries_ = 0;
    const DeviceList working = pool.working();
    // If no device has failed for good, one has run out of memory, perhaps for another stream.
    if (std::exchange(working_, working) == working) {
      if (attempt_.several_decoders) {
        attempt_.one_decoder = true;
      } else if (++futile_retries_ == kMemoryFactors.size()) {
        std::erase(attempt_.devices, attempt_.used.front());
        futile_retries_ = 0;
      }
    }
    attempt_.memory_factor = kMemoryFactors.at(futile_retries_);
    std::erase_if(attempt_.devices, [&](const auto* device) { return !contains(working, device); });
    if (attempt_.devices.empty() && contains(working, spared_)) {
      attempt_.devices.push_back(std::exchange(spared_, nullptr));
    }
    return !attempt_.devices.empty();
  }

  void warn_of_damage(const media::Damage& damage) {
    result_.damaged = damage.errors;
    if (damage.errors > 0) {
      log::warning("{}: {} damaged part{} of the video could not be decoded in full", spec_.name,
                   damage.errors, damage.errors == 1 ? "" : "s");
    }
    if (damage.changed_track) {
      log::warning(
          "{}: a part is left out, as it is on another video track; run the streams that "
          "were joined one by one",
          spec_.name);
    }
    result_.incomplete = damage.changed_track || (damage.truncated && complete_);
    if (damage.truncated && complete_) {
      log::warning("{}: the file is truncated; the outputs hold the {} frames that are left",
                   spec_.name, result_.frames);
    }
  }

  const StreamSpec& spec_;
  Monitor& monitor_;
  FrameRouter router_;
  Attempt attempt_;  ///< The source's threads read it, so it stays as it is while they run.
  const LogicalDevice* spared_;
  DeviceList working_;  ///< When the attempt began.
  std::int64_t frames_at_retry_ = 0;
  std::size_t futile_retries_ = 0;
  std::optional<SinkSet>& sinks_;
  std::unique_ptr<Source> source_;
  media::PassthroughPackets trailing_;
  bool complete_ = false;
  StreamResult result_;
};

StreamResult run_to_end(Engine& engine, const StreamSpec& spec, const std::stop_token& stop) {
  std::optional<SinkSet> sinks;
  std::optional<StreamResult> result;
  while (!result) result = StreamRunner(engine, spec, stop, sinks).run();
  return *result;
}

StreamResult run_stream(Engine& engine, const StreamSpec& spec, std::stop_source stop) {
  block_write_signals();
  const std::stop_callback follow(spec.stop, [&] { stop.request_stop(); });
  Monitor& monitor = engine.observers().monitor;
  monitor.open(spec.number, spec.name, spec.live);
  StreamResult result = run_to_end(engine, spec, stop.get_token());

  const StreamStatus status = monitor.status(spec.number);
  result.dropped = status.dropped;
  result.reconnects = status.reconnects;
  result.detector_inputs = status.detector_inputs;
  result.live = status.live;
  result.output_error = status.output_error;
  if (!result.output_error.empty() && result.error.empty()) {
    log::warning("{}: its output was still down at the end: {}", spec.name, result.output_error);
  }
  if (status.live) result.latency = std::make_shared<LatencyHistogram>(status.latency);
  monitor.update(spec.number, [&](StreamStatus& ended) { ended.error = result.error; });
  monitor.close(spec.number,
                result.outcome == Outcome::failed ? StreamState::failed : StreamState::ended);
  if (spec.on_end) spec.on_end(result);
  return result;
}

}  // namespace

void block_write_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGPIPE);
  sigaddset(&signals, SIGXFSZ);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

Stream::Stream(Engine& engine, StreamSpec spec) {
  std::promise<StreamResult> promise;
  result_ = promise.get_future();
  thread_ = std::jthread(
      [&engine, stop = stop_, own = std::move(spec), result = std::move(promise)]() mutable {
        // What the spec holds is let go before anyone sees the stream end.
        StreamResult ended = run_stream(engine, std::exchange(own, {}), stop);
        result.set_value(std::move(ended));
      });
}

Stream::~Stream() {
  stop();
}

bool Stream::ended() const {
  return result_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

}  // namespace pulvinar::stream
