#include "background_engine.h"

#include "calls.h"
#include "pulvinar/error.h"

namespace pulvinar::python {

BackgroundEngine::BackgroundEngine(const Options& options, StepChannels shared_steps)
    : engine_(options), shared_steps_(std::move(shared_steps)) {}

std::pair<int, std::shared_ptr<BackgroundRun>> BackgroundEngine::add(const std::string& input,
                                                                     const Options& options,
                                                                     bool wants_results,
                                                                     StepChannels own_steps) {
  const std::lock_guard lock(mutex_);
  if (!engine_) throw UsageError("the Engine is closed");
  std::erase_if(runs_, [](const auto& run) { return run->wait({}); });
  int number = 0;
  const auto start = [&](const Pipeline::Callback& on_result) -> BackgroundRun::Work {
    Stream stream = engine_->add(input, options, on_result);
    number = stream.number();
    return {.finish = [stream]() mutable { return std::vector{stream.wait()}; },
            .cancel = [stream]() mutable { stream.stop(); },
            .recogniser = [stream] { return stream.recogniser(); }};
  };
  runs_.push_back(make_shared_owner<BackgroundRun>(start, wants_results, std::move(own_steps)));
  return {number, runs_.back()};
}

void BackgroundEngine::close() {
  const std::lock_guard lock(mutex_);
  for (const auto& run : runs_) run->cancel();
  for (const auto& step : shared_steps_) step->close();
  engine_.reset();
  runs_.clear();
}

}  // namespace pulvinar::python
