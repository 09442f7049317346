#pragma once

#include <memory>
#include <optional>
#include <string>

#include "stream/jobs/stream_factory.h"
#include "watch/config/rig_config.h"
#include "watch/events/camera_events.h"
#include "watch/outputs.h"

namespace pulvinar::watch {

/// One camera of a rig, with one set of settings. It starts its stream again if that fails, or if a
/// file is to loop. One thread at a time may use it.
class Camera {
 public:
  /// Loads its models and opens its outputs, but writes nothing yet. Throws Error. The factory and
  /// the outputs must outlive it.
  Camera(std::string name, int number, const options::Settings& settings,
         const options::Settings& defaults, stream::StreamFactory& factory, Outputs& outputs);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] int number() const { return number_; }
  [[nodiscard]] const options::Settings& settings() const { return *setup_.settings; }

  /// Whether it would do the same with these, and with their models' files as they are now.
  [[nodiscard]] bool runs_as(const options::Settings& settings,
                             const options::Settings& defaults) const;

  /// Starts it, at first and whenever that is due again.
  void tend();

  /// It does not wait; `finish` and destruction do.
  void stop();

  /// Completes its outputs. A `successor` goes on from its events' ids.
  void finish(Camera* successor = nullptr);

  /// For good.
  [[nodiscard]] bool has_ended() const { return has_ended_; }
  [[nodiscard]] bool has_failed() const { return has_ended_ && !error_.empty(); }

  /// The error, if the pipe of its video or its maps has closed.
  [[nodiscard]] const std::optional<std::string>& reader_gone() const { return reader_gone_; }

 private:
  [[nodiscard]] stream::Job job();
  [[nodiscard]] std::string new_output(const std::string& target) const;
  [[nodiscard]] Publishers publishers_for(const options::Settings& defaults) const;
  void open_writers();
  void start();
  void note_end(const stream::StreamResult& result);

  std::string name_;
  int number_;
  stream::StreamFactory& factory_;
  Outputs& outputs_;
  stream::JobSetup setup_;
  std::shared_ptr<LineLog> records_;
  std::shared_ptr<Archive> footage_;
  EventOutputs event_outputs_;

  stream::Clock::time_point start_at_;
  std::string error_;  ///< Of its latest stream.
  bool has_ended_ = false;
  std::optional<std::string> reader_gone_;
  std::int64_t last_event_ = 0;  ///< Of the camera that it replaces.

  // Each uses those before it.
  std::optional<Recorder> recorder_;
  std::optional<CameraEvents> events_;
  std::unique_ptr<stream::Stream> stream_;
};

}  // namespace pulvinar::watch
