#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "learn/phase_times.h"
#include "learn/scores.h"
#include "learn/training_set.h"

namespace pulvinar::learn {

struct TrainingRequest {
  const models::Family* family = nullptr;
  ParameterValues parameters;
  DataRequest data;
  std::uint64_t seed = 1;

  /// The classes that mean "nothing known". By default, those whose names sound like that.
  std::optional<std::vector<std::string>> background{};

  std::filesystem::path output{};
  bool overwrite = false;
  double checkpoint_seconds = 60;
};

struct TrainingReport {
  std::shared_ptr<const models::Recogniser> recogniser;
  int training_images = 0;
  int unreadable_images = 0;
  bool resumed = false;
  std::optional<Scores> held_out;
  PhaseTimes times;  ///< Without the time that checkpoints took.
};

/// Where the run that makes `output` keeps its state.
std::filesystem::path checkpoint_of(const std::filesystem::path& output);

/// Trains, or resumes; writes the model; and scores it on what was held out. Being stopped is an
/// Error, which says what has been kept.
TrainingReport run_training(const TrainingRequest& request, models::Queues queues,
                            const ProgressAndStop& control = {});

}  // namespace pulvinar::learn
