#include "pulvinar/pipeline.h"

#include <algorithm>
#include <future>
#include <mutex>
#include <optional>
#include <stop_token>

#include "api/jobs.h"
#include "api/recogniser_state.h"
#include "api/report_state.h"
#include "core/error.h"
#include "options/option.h"
#include "serve/server.h"
#include "stream/jobs/models.h"
#include "stream/jobs/run.h"
#include "stream/jobs/unfinished.h"

namespace pulvinar {
namespace {

stream::Plan numbered_from(int first_stream, stream::Plan plan) {
  for (stream::Job& job : plan.jobs) job.stream += first_stream;
  for (stream::Job& job : plan.skipped) job.stream += first_stream;
  return plan;
}

std::vector<Report> reports_of(const stream::Plan& plan,
                               std::vector<stream::StreamResult> results) {
  results.resize(plan.jobs.size());
  std::vector<Report> reports;
  for (std::size_t index = 0; index < plan.jobs.size(); ++index) {
    reports.push_back(api::Access::make<Report>({plan.jobs[index], results[index]}));
  }
  for (const stream::Job& job : plan.skipped) {
    reports.push_back(api::Access::make<Report>({.job = job, .skipped = true}));
  }
  std::ranges::sort(reports, {}, &Report::stream);
  return reports;
}

}  // namespace

struct [[gnu::visibility("hidden")]] Pipeline::State {
  std::vector<Report> run(const Callback& on_result) const;

  /// Read when it is first asked for. Null without the option.
  std::shared_ptr<models::UpdatableRecogniser> recogniser() const {
    const std::scoped_lock lock(mutex);
    if (!known && !settings.recognize.empty())
      known = stream::load_models(settings).updatable_recogniser();
    return known;
  }

  Options options;
  options::Settings settings;  ///< With the inputs.
  int first_stream = 0;
  std::stop_source cancellation;
  mutable std::mutex mutex;
  mutable std::shared_ptr<models::UpdatableRecogniser> known;
};

std::vector<Report> Pipeline::State::run(const Callback& on_result) const {
  options::Settings planned = settings;
  planned.default_output = !on_result;
  const stream::Plan plan = numbered_from(first_stream, stream::make_plan(planned));
  if (plan.jobs.empty() || cancellation.stop_requested()) return reports_of(plan, {});
  planned.overwrite = plan.overwrite;

  std::stop_source stop;
  const std::stop_callback follow(cancellation.get_token(), [&] { stop.request_stop(); });
  api::ResultDispatcher dispatcher(stop);
  // By reference, so that the jobs share the state of one callback.
  const Callback guarded = on_result ? dispatcher.guard(std::ref(on_result)) : nullptr;
  std::vector<stream::Job> jobs = plan.jobs;
  for (stream::Job& job : jobs) {
    api::complete_job(job, options, guarded);
    job.recogniser = recogniser();
  }
  stream::Monitor monitor;
  std::optional<serve::Server> server;
  if (planned.serve) server.emplace(*planned.serve, monitor);
  const stream::Report report = stream::run(jobs, planned, monitor, stop.get_token());
  stream::mark_ended(plan, report);
  dispatcher.rethrow();
  return reports_of(plan, report.jobs);
}

Pipeline::Pipeline(std::vector<std::string> inputs, const Options& options, int first_stream)
    : state_(std::make_unique<State>()) {
  constexpr int kLastFirstStream = 1'000'000'000;
  if (first_stream < 0 || first_stream > kLastFirstStream) {
    throw UsageError("the first stream's number must be from 0 to a billion");
  }
  for (const std::string& input : inputs) api::check_input_name(input);
  state_->options = options;
  state_->first_stream = first_stream;
  state_->settings = api::Access::state_of(options).settings;
  if (!inputs.empty()) state_->settings.inputs = std::move(inputs);
  options::check_consistency(state_->settings);
}

Pipeline::Pipeline(Pipeline&&) noexcept = default;
Pipeline& Pipeline::operator=(Pipeline&&) noexcept = default;
Pipeline::~Pipeline() = default;

std::vector<Report> Pipeline::survey() const {
  return reports_of(numbered_from(state_->first_stream, stream::survey(state_->settings)), {});
}

std::vector<Report> Pipeline::run(const Callback& on_result) {
  const auto work = [&] {
    stream::block_write_signals();
    return state_->run(on_result);
  };
  return std::async(std::launch::async, work).get();
}

void Pipeline::cancel() noexcept {
  state_->cancellation.request_stop();
}

Recogniser Pipeline::recogniser() const {
  return api::make_recogniser(state_->recogniser(), state_->settings);
}

}  // namespace pulvinar
