#include "pulvinar/engine.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <limits>
#include <list>
#include <mutex>
#include <optional>
#include <thread>

#include "api/jobs.h"
#include "api/recogniser_state.h"
#include "api/report_state.h"
#include "core/error.h"
#include "core/limits.h"
#include "core/log.h"
#include "devices/context_keeper.h"
#include "options/option.h"
#include "serve/server.h"
#include "stream/jobs/clashes.h"
#include "stream/jobs/device_choice.h"
#include "stream/jobs/stream_factory.h"
#include "stream/jobs/unfinished.h"

namespace pulvinar {

struct [[gnu::visibility("hidden")]] Stream::State {
  stream::Job job;
  std::shared_ptr<const options::Settings> settings;
  std::stop_source stop{};
  std::atomic<std::thread::id> thread{};
  api::ResultDispatcher dispatcher{stop};
  std::promise<Report> promise{};
  std::shared_future<Report> report = promise.get_future();
};

int Stream::number() const {
  return state_->job.stream;
}

void Stream::stop() noexcept {
  state_->stop.request_stop();
}

bool Stream::ended() const {
  return state_->report.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

Report Stream::wait() {
  if (!ended() && state_->thread == std::this_thread::get_id()) {
    throw UsageError("a stream's own callback cannot wait for it; call stop, and return");
  }
  const Report report = std::shared_future(state_->report).get();
  state_->dispatcher.rethrow();
  return report;
}

Recogniser Stream::recogniser() const {
  return api::make_recogniser(state_->job.recogniser, *state_->settings);
}

struct [[gnu::visibility("hidden")]] Engine::State {
  struct Running {
    Stream handle;
    std::unique_ptr<stream::Stream> stream;
  };

  explicit State(const Options& given)
      : options(given), factory(devices::open_devices(own().devices), own(), monitor) {
    if (own().serve) server.emplace(*own().serve, monitor);
  }

  /// Stops the streams, and waits for them.
  void close() {
    std::unique_lock lock(mutex);
    closing = true;
    std::list<Running> last = std::move(running);
    lock.unlock();
    for (Running& each : last) each.handle.stop();
    last.clear();
    factory.save_trace();
  }

  [[nodiscard]] const options::Settings& own() const {
    return api::Access::state_of(options).settings;
  }

  /// A stream's, with what holds for the whole engine.
  [[nodiscard]] options::Settings settings_for(const std::string& input, const Options& given)
      const {
    options::Settings settings = api::Access::state_of(given).settings;
    if ((!settings.devices.empty() && settings.devices != own().devices) ||
        (settings.serve && settings.serve != own().serve) ||
        (!settings.trace.empty() && settings.trace != own().trace)) {
      throw UsageError("'devices', 'serve' and 'trace' are the engine's; set them when it is made");
    }
    api::check_input_name(input);
    settings.inputs = {input};
    settings.serve = own().serve;
    settings.trace.clear();
    options::check_consistency(settings);
    return settings;
  }

  /// Frees the streams that have ended, and checks that there is room for `job`.
  void admit(const stream::Job& job) {
    running.remove_if([](const Running& each) { return each.stream->ended(); });
    if (running.size() >= limits::kLiveInputs) {
      throw UsageError(
          fmt::format("an engine runs at most {} streams at once", limits::kLiveInputs));
    }
    for (const Running& other : running) {
      if (!other.handle.ended()) stream::check_apart(job, other.handle.state_->job);
    }
  }

  void start(const std::shared_ptr<Stream::State>& state, const Options& given,
             const Pipeline::Callback& on_result);

  Options options;
  stream::Monitor monitor;
  stream::StreamFactory factory;
  std::optional<serve::Server> server;

  std::mutex mutex;
  int next_number = 0;
  bool closing = false;
  std::list<Running> running;
};

void Engine::State::start(const std::shared_ptr<Stream::State>& state, const Options& given,
                          const Pipeline::Callback& on_result) {
  const options::Settings& settings = *state->settings;
  const stream::JobSetup setup{state->settings, stream::load_models(settings),
                               choose_placement({}, settings, factory.engine().devices().all()),
                               std::numeric_limits<std::size_t>::max()};
  state->job.recogniser = setup.models.updatable_recogniser();
  stream::Job job = state->job;
  api::complete_job(job, given, on_result ? state->dispatcher.guard(on_result) : nullptr);
  stream::StreamSpec spec = factory.describe(job, setup);
  spec.stop = state->stop.get_token();
  spec.on_open = [state](const auto& /*source*/) { state->thread = std::this_thread::get_id(); };
  spec.on_end = [this, state](const stream::StreamResult& result) {
    // A camera that was stopped is not down.
    if (state->stop.stop_requested()) monitor.forget(state->job.stream);
    if (result.outcome == stream::Outcome::failed)
      log::warning("{}: {}", state->job.name, result.error);
    stream::mark_ended(state->job, result);
    state->promise.set_value(api::Access::make<Report>({state->job, result}));
  };
  running.push_back({Stream(state), factory.engine().add_stream(std::move(spec))});
  monitor.expect_jobs(1);
}

Engine::Engine(const Options& options) {
  const devices::ContextKeeper keeper;
  options::check_consistency(api::Access::state_of(options).settings);
  state_ = std::make_unique<State>(options);
}

Engine::Engine(Engine&&) noexcept = default;

Engine& Engine::operator=(Engine&& other) noexcept {
  const devices::ContextKeeper keeper;
  if (state_ && this != &other) state_->close();
  state_ = std::move(other.state_);
  return *this;
}

// Callbacks may still use `state_` until their streams have ended.
Engine::~Engine() {
  const devices::ContextKeeper keeper;
  if (state_) state_->close();
  state_.reset();
}

Stream Engine::add(const std::string& input, const Pipeline::Callback& on_result) {
  return add(input, state_->options, on_result);
}

Stream Engine::add(const std::string& input, const Options& options,
                   const Pipeline::Callback& on_result) {
  const auto settings = std::make_shared<options::Settings>(state_->settings_for(input, options));
  settings->default_output = !on_result;

  const std::scoped_lock lock(state_->mutex);
  if (state_->closing) throw UsageError("the engine is being destroyed");
  const stream::Plan plan = stream::plan_one(*settings, state_->next_number);
  settings->overwrite = plan.overwrite;
  const bool skipped = plan.jobs.empty();
  const auto state = std::make_shared<Stream::State>();
  state->job = skipped ? plan.skipped.front() : plan.jobs.front();
  state->settings = settings;
  if (skipped) {
    state->promise.set_value(api::Access::make<Report>({.job = state->job, .skipped = true}));
  } else {
    state_->admit(state->job);
    state_->start(state, options, on_result);
  }
  ++state_->next_number;
  return Stream(state);
}

std::vector<Stream> Engine::streams() const {
  const std::scoped_lock lock(state_->mutex);
  std::vector<Stream> open;
  for (const State::Running& each : state_->running) {
    if (!each.handle.ended()) open.push_back(each.handle);
  }
  return open;
}

}  // namespace pulvinar
