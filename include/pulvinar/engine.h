#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "pulvinar/export.h"
#include "pulvinar/pipeline.h"

namespace pulvinar {

/// One input of an Engine. Copies stand for the same stream, any thread may use them, and they may
/// outlive the engine. Dropping them does not stop it.
class PULVINAR_EXPORT Stream {
 public:
  /// As in its results. An engine counts from 0, and never uses a number twice.
  [[nodiscard]] int number() const;

  /// Makes it finish its outputs and end soon. It does not wait, and no other stream loses a frame.
  void stop() noexcept;

  [[nodiscard]] bool ended() const;

  /// Waits for its end. A failure is in the report, but what its callback has thrown is thrown
  /// again. Throws UsageError if the stream's own callback calls it.
  Report wait();

  /// What names its regions. Throws UsageError without the option "recognize".
  [[nodiscard]] Recogniser recogniser() const;

  // Moving copies, so that no Stream is ever empty.
  Stream(const Stream&) = default;
  Stream& operator=(const Stream&) = default;

 private:
  friend class Engine;
  struct State;
  explicit Stream(std::shared_ptr<State> state) : state_(std::move(state)) {}

  std::shared_ptr<State> state_;
};

/// Runs streams that come and go, each with options of its own. They share its devices, and their
/// frames are batched together where their options allow. Any thread may use it, callbacks too.
class PULVINAR_EXPORT Engine {
 public:
  /// Opens the devices. The options "devices", "serve" and "trace" hold for all its streams.
  explicit Engine(const Options& options = {});

  /// Stops the streams, and waits for their outputs. A callback or a Stage must not destroy it.
  ~Engine();

  Engine(Engine&&) noexcept;
  Engine& operator=(Engine&&) noexcept;

  /// Starts one file, camera or URL, and returns at once. An input that cannot be read fails its
  /// stream. It throws, and starts nothing, for bad options, a folder, a model that cannot be read,
  /// or an output that exists or that another of its streams is using.
  ///
  /// `on_result` is as for Pipeline::run, but streams call theirs at the same time. If it throws,
  /// that stream is stopped.
  Stream add(const std::string& input, const Options& options,
             const Pipeline::Callback& on_result = {});

  /// The same with the engine's own options.
  Stream add(const std::string& input, const Pipeline::Callback& on_result = {});

  /// Those that have not ended, by their numbers.
  [[nodiscard]] std::vector<Stream> streams() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace pulvinar
