#include "background_run.h"

#include <set>
#include <utility>

namespace pulvinar::python {
namespace {

constexpr std::size_t kMostWaiting = 4;  // Few, so that a slow reader of a camera lags little.
constexpr std::chrono::milliseconds kMoment{50};  // How long Ctrl-C may go unseen.

std::mutex runs_mutex;
std::set<BackgroundRun*> runs;

}  // namespace

BackgroundRun::BackgroundRun(const Start& start, bool wants_results, StepChannels steps)
    : steps_(std::move(steps)),
      work_(start(wants_results ? std::bind_front(&BackgroundRun::offer, this)
                                : Pipeline::Callback())),
      thread_(&BackgroundRun::run, this) {
  const std::lock_guard lock(runs_mutex);
  runs.insert(this);
}

BackgroundRun::~BackgroundRun() {
  cancel();
  if (thread_.joinable()) thread_.join();
  const std::lock_guard lock(runs_mutex);
  runs.erase(this);
}

std::optional<Result> BackgroundRun::poll() {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, kMoment, [&] { return returned_ || !results_.empty(); });
  if (results_.empty()) return std::nullopt;
  Result result = std::move(results_.front());
  results_.pop_front();
  changed_.notify_all();
  return result;
}

bool BackgroundRun::wait(std::chrono::duration<double> longest) {
  std::unique_lock lock(mutex_);
  return changed_.wait_for(lock, longest, [&] { return returned_; });
}

bool BackgroundRun::ended() {
  const std::lock_guard lock(mutex_);
  return returned_ && results_.empty();
}

std::vector<Report> BackgroundRun::reports() {
  const std::lock_guard lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
  return reports_;
}

void BackgroundRun::cancel() {
  work_.cancel();
  for (const auto& step : steps_) step->close();
  const std::lock_guard lock(mutex_);
  cancelled_ = true;
  results_.clear();
  changed_.notify_all();
}

void BackgroundRun::cancel_all() {
  const std::lock_guard lock(runs_mutex);
  for (BackgroundRun* run : runs) run->cancel();
}

void BackgroundRun::finish_all() {
  cancel_all();
  const std::lock_guard lock(runs_mutex);
  for (BackgroundRun* run : runs) run->thread_.join();
}

void BackgroundRun::run() {
  std::vector<Report> reports;
  std::exception_ptr failure;
  try {
    reports = work_.finish();
  } catch (...) {
    failure = std::current_exception();
  }
  for (const auto& step : steps_) step->close();
  const std::lock_guard lock(mutex_);
  reports_ = std::move(reports);
  failure_ = failure;
  returned_ = true;
  changed_.notify_all();
}

void BackgroundRun::offer(const Result& result) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return cancelled_ || results_.size() < kMostWaiting; });
  if (!cancelled_) results_.push_back(result);
  changed_.notify_all();
}

}  // namespace pulvinar::python
