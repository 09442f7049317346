#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "pulvinar/stage.h"

namespace pulvinar::python {

/// A Stage that hands each batch to a Python thread, and waits for its answer.
class StepChannel final : public Stage {
 public:
  struct Batch {
    RgbPictures pictures;
    std::vector<Result> results;
  };

  StepChannel();
  ~StepChannel() override;

  std::vector<std::string> process(const RgbPictures& pictures,
                                   const std::vector<Result>& results) override;

  /// Waits for the next batch. Gives none once the channel is closed.
  std::optional<Batch> take();

  /// For the batch that was taken last. An `error` that is not empty fails its streams.
  void answer(std::vector<std::string> findings, std::string error);

  /// From now on batches fail at once, and the library does not wait for Python. Stop their streams
  /// first: a stopped stream drops these frames, and does not fail.
  void close();

  /// For the end of the process.
  static void close_all();

 private:
  struct Answer {
    std::vector<std::string> findings;
    std::string error;
  };

  std::mutex turn_;  ///< Several Options may hold this stage, and each calls it on its own.
  std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<Batch> batch_;
  std::optional<Answer> answer_;
  bool closed_ = false;
};

using StepChannels = std::vector<std::shared_ptr<StepChannel>>;

}  // namespace pulvinar::python
