#pragma once

#include <functional>
#include <optional>

#include "stream/outputs/outputs.h"
#include "stream/report.h"
#include "stream/sources/source.h"

namespace pulvinar::stream {

/// Sees one job through on the calling thread: takes the frames from its source to its outputs, and
/// starts the source again on other units if one fails.
class JobRunner {
 public:
  /// Calls `on_live` once, if the input turns out to be live.
  JobRunner(const Context& run, const Job& job, MetadataWriter* shared_metadata,
            std::function<void()> on_live);

  /// Does not throw. Afterwards, the caller closes the stream in the monitor.
  JobResult run();

 private:
  void run_attempts();
  void attempt();
  void show_start(const SourceInfo& source);
  void note_written(double time);
  bool prepare_retry();
  void keep_recording();
  void warn_of_damage(const media::Damage& damage);

  const Context& run_;
  const Job& job_;
  MetadataWriter* shared_metadata_;
  std::function<void()> on_live_;

  Attempt attempt_;  ///< The source's threads read it, so it stays as it is while they run.
  const Unit* spared_ = nullptr;  ///< Left to the recognition, for as long as others work.
  Written written_;
  std::optional<Outputs> outputs_;
  media::PassthroughPackets trailing_;
  bool complete_ = false;
  JobResult result_;
};

}  // namespace pulvinar::stream
