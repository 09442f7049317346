#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "pulvinar/pipeline.h"
#include "step_channel.h"

namespace pulvinar::python {

/// Waits for a Pipeline or a Stream on a thread of its own, so that Python's can take its results
/// and see signals.
class BackgroundRun {
 public:
  struct Work {
    std::function<std::vector<Report>()> finish;
    std::function<void()> cancel;
    std::function<Recogniser()> recogniser;
  };

  /// Gets the callback for the results, which is empty unless they are wanted.
  using Start = std::function<Work(Pipeline::Callback)>;

  /// `steps` are those that no other run uses. They are closed when it is cancelled or has ended.
  BackgroundRun(const Start& start, bool wants_results, StepChannels steps);
  BackgroundRun(const BackgroundRun&) = delete;
  BackgroundRun& operator=(const BackgroundRun&) = delete;
  ~BackgroundRun();

  /// Waits a moment for the next result.
  std::optional<Result> poll();

  /// Whether the run is over by then. Results may be left.
  bool wait(std::chrono::duration<double> longest);

  /// Whether the run is over, and its results have been taken.
  [[nodiscard]] bool ended();

  /// Of a run that has ended. Throws what kept it from starting.
  [[nodiscard]] std::vector<Report> reports();

  [[nodiscard]] Recogniser recogniser() const { return work_.recogniser(); }

  /// Also drops the results that have not been taken.
  void cancel();

  /// For the end of the process. The second also waits for the outputs.
  static void cancel_all();
  static void finish_all();

 private:
  void run();
  void offer(const Result& result);

  StepChannels steps_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Result> results_;
  std::vector<Report> reports_;
  std::exception_ptr failure_;
  bool cancelled_ = false;
  bool returned_ = false;
  Work work_;  ///< After all that `offer` uses, since a stream starts at once.
  std::thread thread_;
};

}  // namespace pulvinar::python
