#pragma once

#include <list>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "models/recognition/batches.h"
#include "models/recognition/recogniser.h"
#include "stream/analysis/site.h"
#include "stream/stage_clock.h"

namespace pulvinar::stream {

/// Classifies crops on one unit, and keeps the recognisers that are in use loaded there.
class Booth {
 public:
  Booth(const Unit& unit, Observers observers);

  /// Waits for the classifications. There is at least one crop, and all have one size.
  std::vector<models::Classification> classify(
      const std::shared_ptr<const models::Recogniser>& model,
      std::span<const models::Example> crops);

 private:
  struct Loaded {
    std::shared_ptr<const models::Recogniser> model;
    std::unique_ptr<models::Classifier> classifier;
  };

  models::Classifier& classifier_of(const std::shared_ptr<const models::Recogniser>& model);

  StageClock clock_;
  std::optional<models::BatchUploader> uploader_;  ///< Its memory outlasts the queue's work.
  std::unique_ptr<devices::Queue> queue_;
  devices::Queue* const only_queue_ = queue_.get();  ///< A classifier may keep a span of it.
  std::list<Loaded> loaded_;
};

}  // namespace pulvinar::stream
