#include "watch/camera.h"

#include <fmt/core.h>

#include <filesystem>
#include <set>
#include <utility>

#include "core/limits.h"
#include "core/log.h"
#include "stream/jobs/device_choice.h"
#include "stream/jobs/inputs.h"
#include "stream/jobs/names.h"

namespace pulvinar::watch {
namespace {

/// Without those that only the rig reads.
options::Settings own_part(options::Settings settings) {
  settings.keep_days = settings.keep_gigabytes = std::nullopt;
  settings.api_token.clear();
  return settings;
}

stream::SinkDescriptor records_sink(const std::shared_ptr<LineLog>& log,
                                    const stream::SinkSetup& setup) {
  const auto write =
      [log, format = setup.record.for_live(setup.job.name)](const stream::FrameContext& frame) {
        std::string line;
        stream::append_json_line(line, format.record_of(frame));
        log->write(std::move(line));
      };
  return {.name = "write",
          .reads = setup.record.reads(),
          .open = [write](const stream::SourceInfo&) { return stream::function_sink(write); }};
}

}  // namespace

Camera::Camera(std::string name, int number, const options::Settings& settings,
               const options::Settings& defaults, stream::StreamFactory& factory, Outputs& outputs)
    : name_(std::move(name)),
      number_(number),
      factory_(factory),
      outputs_(outputs),
      setup_{std::make_shared<options::Settings>(own_part(settings)), stream::load_models(settings),
             stream::choose_placement({}, settings, factory.engine().devices().all()),
             limits::kLiveInputs},
      event_outputs_{outputs.store()} {
  factory.describe(job(), setup_);  // Throws for stages that do not go together.
  if (!settings.meta.empty()) records_ = outputs.log(output_for(settings.meta, name_, number));
  if (!settings.record.empty()) footage_ = outputs.archive(folder_of(settings.record));
  if (!settings.events.empty() && !stream::is_mqtt_address(settings.events)) {
    event_outputs_.log = outputs.log(output_for(settings.events, name_, number));
  }
  event_outputs_.publishers = publishers_for(defaults);
}

Publishers Camera::publishers_for(const options::Settings& defaults) const {
  Publishers publishers;
  for (const std::string& target : std::set{settings().events, settings().mqtt}) {
    if (stream::is_mqtt_address(target)) publishers.push_back(outputs_.publisher(target, defaults));
  }
  return publishers;
}

bool Camera::runs_as(const options::Settings& settings, const options::Settings& defaults) const {
  if (has_failed() || own_part(settings) != *setup_.settings) return false;
  if (publishers_for(defaults) != event_outputs_.publishers) return false;
  return stream::load_models(settings) == setup_.models;
}

/// No start of the camera replaces what an earlier one wrote.
std::string Camera::new_output(const std::string& target) const {
  std::string output = output_for(target, name_, number_);
  const media::LocatorKind kind = media::locate_output(output).kind;
  if (output.empty() || kind == media::LocatorKind::url) return output;
  std::error_code shows_later;
  std::filesystem::create_directories(std::filesystem::path(output).parent_path(), shows_later);
  return std::filesystem::is_regular_file(output, shows_later) ? stream::unused_name(output)
                                                               : output;
}

stream::Job Camera::job() {
  stream::Job job{.input = settings().inputs.front(),
                  .name = name_,
                  .video_output = new_output(settings().output),
                  .meta_output = "",
                  .maps_output = new_output(settings().maps),
                  .stream = number_};
  if (recorder_) job.tap = recorder_->tap();
  if (records_) job.sinks.emplace_back(std::bind_front(records_sink, records_));
  if (events_) {
    job.sinks.emplace_back([this](const stream::SinkSetup& setup) {
      return events_->sink(setup.record.things(), setup.devices.host());
    });
  }
  return job;
}

/// Only now has the camera that this replaces stored its last event.
void Camera::open_writers() {
  const options::Settings& own = settings();
  std::optional<RecordingSetup> recording;
  if (footage_) recording = {footage_, own.record, name_, number_, own.record_length};
  std::optional<ClipSetup> clips;
  if (const Store* store = outputs_.store(); store != nullptr && own.clip_length > 0) {
    clips.emplace(ClipSetup{*store->archive, outputs_.converter(), name_, own.clip_before,
                            own.clip_after, own.clip_length, own.event_delay});
  }
  const auto report = [&monitor = factory_.engine().observers().monitor,
                       number = number_](const std::string& cause) {
    monitor.update(number, [&](stream::StreamStatus& status) { status.output_error = cause; });
  };
  Recorder& recorder = recorder_.emplace(name_, std::move(recording), std::move(clips), report);
  events_.emplace(name_, number_, own, event_outputs_, recorder, last_event_);
}

void Camera::start() {
  if (!events_) open_writers();
  stream::StreamSpec spec = factory_.describe(job(), setup_);
  spec.live = true;
  spec.on_end = [this](const stream::StreamResult& /*result*/) {
    factory_.inputs().start_barrier.arrive(number_);
    events_->finish();
  };
  stream::Monitor& monitor = factory_.engine().observers().monitor;
  monitor.forget(number_);
  stream_ = factory_.engine().add_stream(std::move(spec));
  monitor.expect_jobs(1);
}

void Camera::tend() {
  if (stream_ && stream_->ended()) note_end(std::exchange(stream_, nullptr)->wait());
  if (stream_ || has_ended_ || stream::Clock::now() < start_at_) return;
  try {
    start();
  } catch (const std::system_error&) {
    factory_.inputs().start_barrier.arrive(number_);
    note_end({stream::Outcome::failed, "the system has no thread left; run fewer cameras"});
  }
}

void Camera::note_end(const stream::StreamResult& result) {
  constexpr std::chrono::seconds kRetryPause{5};
  const options::Settings& own = settings();
  const std::string& input = own.inputs.front();
  const bool is_repeated =
      std::exchange(error_, result.error) == result.error && result.frames == 0;
  const bool writes_pipe = is_pipe(output_for(own.output, name_, number_)) ||
                           is_pipe(output_for(own.maps, name_, number_));
  const bool can_restart = !is_pipe(input) && !writes_pipe;
  if (result.outcome != stream::Outcome::failed) {
    has_ended_ = !own.loop || !can_restart || result.frames == 0;
    if (has_ended_) log::info("{}: ended", name_);
    return;
  }

  if (writes_pipe && result.frames > 0) reader_gone_ = name_ + ": " + error_;
  const bool is_file = !stream::may_be_live(media::locate_input(input));
  has_ended_ = !can_restart || is_file || own.reconnects || own.duration;
  start_at_ = stream::Clock::now() + kRetryPause;
  if (has_ended_) return log::warning("{}: given up: {}", name_, error_);
  log::write(
      is_repeated ? log::Level::debug : log::Level::warning,
      fmt::format("{}: starting again every {} s, after: {}", name_, kRetryPause.count(), error_));
}

void Camera::stop() {
  if (stream_) stream_->stop();
}

void Camera::finish(Camera* successor) {
  stream_.reset();
  if (successor != nullptr) successor->last_event_ = events_ ? events_->last_id() : last_event_;
  events_.reset();
  recorder_.reset();
  has_ended_ = true;
}

}  // namespace pulvinar::watch
