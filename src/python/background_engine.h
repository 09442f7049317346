#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "background_run.h"
#include "pulvinar/engine.h"

namespace pulvinar::python {

/// An Engine whose streams are BackgroundRuns. It keeps those that have not ended, since they can
/// be stopped without Python only all at once: they may share steps.
class BackgroundEngine {
 public:
  BackgroundEngine(const Options& options, StepChannels shared_steps);
  ~BackgroundEngine() { close(); }

  /// Returns the stream's number too.
  std::pair<int, std::shared_ptr<BackgroundRun>> add(const std::string& input,
                                                     const Options& options, bool wants_results,
                                                     StepChannels own_steps);

  /// Stops the streams, and waits for their outputs.
  void close();

 private:
  std::mutex mutex_;
  std::optional<Engine> engine_;
  StepChannels shared_steps_;
  std::vector<std::shared_ptr<BackgroundRun>> runs_;
};

}  // namespace pulvinar::python
