#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "pulvinar/export.h"
#include "pulvinar/options.h"
#include "pulvinar/recogniser.h"
#include "pulvinar/result.h"

namespace pulvinar {

enum class Outcome {
  done,
  skipped,      ///< Its outputs exist, and "skip-existing" is set.
  interrupted,  ///< Its outputs are valid but short, and unless it is live they count as
                ///< unfinished.
  failed,       ///< It left no output, but for what a live input had recorded.
  not_started,  ///< The run was cancelled first.
};

/// How one input fared. It never changes, and copies are cheap.
class PULVINAR_EXPORT Report {
 public:
  [[nodiscard]] int stream() const;         ///< As in its results.
  [[nodiscard]] std::string input() const;  ///< As a Pipeline takes it.
  [[nodiscard]] std::string name() const;   ///< The same for messages, without any password.
  [[nodiscard]] Outcome outcome() const;
  [[nodiscard]] std::string error() const;  ///< One line, if it failed.

  /// What the option "output", "meta", "maps", "events" or "save-path" comes to for this input;
  /// empty if it makes no such output. Throws UsageError for any other option.
  [[nodiscard]] std::string output(std::string_view option) const;

  [[nodiscard]] std::int64_t frames() const;   ///< Written to each output.
  [[nodiscard]] std::int64_t dropped() const;  ///< Frames of a live input, left out to keep up.
  [[nodiscard]] std::int64_t damaged() const;  ///< Parts that could not be decoded.
  [[nodiscard]] bool incomplete() const;       ///< It is truncated, or a part was left out.

 private:
  friend api::Access;
  struct State;
  explicit Report(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

/// What `pulvinar run` does, or with their Options `reframe` and `encode`: reads files, folders,
/// cameras and URLs, and writes the outputs that the options name. A file appears under its name
/// whole, or not at all.
class PULVINAR_EXPORT Pipeline {
 public:
  using Callback = std::function<void(const Result&)>;

  /// With no `inputs`, it takes those of the config file that `options` has loaded. It opens
  /// nothing yet. Results and records number the inputs from `first_stream`.
  explicit Pipeline(std::vector<std::string> inputs, const Options& options = {},
                    int first_stream = 0);

  Pipeline(Pipeline&&) noexcept;
  Pipeline& operator=(Pipeline&&) noexcept;
  ~Pipeline();

  /// The reports of a run that is yet to be: `skipped` for an input whose outputs are all finished,
  /// and else `not_started`. It writes nothing, and objects to no output that exists.
  [[nodiscard]] std::vector<Report> survey() const;

  /// Returns when every input has ended, with a report for each, in order; a folder has one for
  /// each file. An input that fails is reported, and stops no other. It throws only what keeps all
  /// from starting, such as an output that exists or a device that is missing.
  ///
  /// `on_result` gets each input's frames in order, one call at a time, on the library's threads.
  /// While it blocks, files wait and live inputs drop frames. If it throws, the run is cancelled
  /// and `run` throws the same. With a callback, no output is written unless one is named.
  std::vector<Report> run(const Callback& on_result = {});

  /// Makes `run` finish its outputs and return soon, and any later `run` at once. It does not wait.
  /// Any thread may call it, the callback too, but a signal handler may not.
  void cancel() noexcept;

  /// What names the regions of all its inputs, in this run and later ones. Any thread may call it,
  /// the callback too. Throws UsageError without the option "recognize", and Error for a model that
  /// cannot be read.
  [[nodiscard]] Recogniser recogniser() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace pulvinar
