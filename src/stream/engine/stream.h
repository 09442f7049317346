#pragma once

#include <cstdint>
#include <functional>
#include <future>
#include <memory>
#include <stop_token>
#include <string>
#include <thread>

#include "stream/engine/schedule.h"
#include "stream/engine/source.h"

namespace pulvinar::stream {

enum class Outcome {
  done,
  interrupted,  ///< Its outputs are whole, up to the same frame. With no frame there are none.
  failed,       ///< It left no output, but for what a live input had recorded.
  not_started,  ///< The run was stopped first.
};

/// Warnings, such as of damage, have been logged as they arose. The error has not.
struct StreamResult {
  Outcome outcome = Outcome::not_started;
  std::string error{};         ///< One line, without the stream's name, if it failed.
  std::string output_error{};  ///< Why its output to an address was down at the end.
  std::int64_t frames = 0;     ///< Written to each output.
  std::int64_t dropped = 0;    ///< Frames of a live input, left out to hold latency.
  std::int64_t damaged = 0;    ///< Parts of the input that could not be decoded.
  std::int64_t reconnects = 0;
  std::int64_t detector_inputs = 0;
  bool incomplete = false;  ///< The input is truncated, or a part of it was left out.
  bool live = false;        ///< Or paced.
  std::shared_ptr<const LatencyHistogram> latency{};  ///< If it is live.
};

struct StreamSpec {
  int number = 0;    ///< In records and metrics. No two open streams have the same.
  std::string name;  ///< For messages and metrics: it holds no password.
  SourceFactory source;
  std::shared_ptr<const Schedule> schedule;
  bool live = false;  ///< Known to be, even before it is open.

  /// A device that it leaves to other work, for as long as another works.
  const LogicalDevice* spared = nullptr;

  std::stop_token stop{};  ///< Acts as Stream::stop.

  // These are called on the stream's thread, and must not throw.
  std::function<void(const SourceInfo&)> on_open{};
  std::function<void(const StreamResult&)> on_end{};
};

/// A stream that is running, or has run. Any thread may use it.
class Stream {
 public:
  Stream(Engine& engine, StreamSpec spec);

  /// Stops it, and waits. This is not for its own thread.
  ~Stream();

  /// Makes it finish its outputs and end soon. It does not wait.
  void stop() { stop_.request_stop(); }

  [[nodiscard]] bool ended() const;

  /// Waits for its end. A failure is in the result, and is not thrown.
  [[nodiscard]] const StreamResult& wait() const { return result_.get(); }

 private:
  std::shared_future<StreamResult> result_;
  std::stop_source stop_;
  std::jthread thread_;
};

/// A closed pipe or a limit on files is then an error of the write, and does not end the process.
/// It holds for the calling thread, and those that it starts.
void block_write_signals();

}  // namespace pulvinar::stream
