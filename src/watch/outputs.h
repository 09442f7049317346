#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "options/settings.h"
#include "stream/sinks/mqtt_publisher.h"
#include "watch/footage/clip_converter.h"
#include "watch/storage/line_log.h"
#include "watch/storage/store.h"

namespace pulvinar::watch {

/// The files, folders and brokers that a rig's cameras share. Each is opened when it is first asked
/// for, which may throw Error. It must outlive the cameras. Thread safe.
class Outputs {
 public:
  /// `store` is a folder, or empty.
  explicit Outputs(const std::string& store);
  Outputs(const Outputs&) = delete;
  Outputs& operator=(const Outputs&) = delete;

  /// Gives the brokers their time-out to take the events that are left.
  ~Outputs();

  std::shared_ptr<LineLog> log(const std::string& target);
  std::shared_ptr<Archive> archive(const std::filesystem::path& folder);

  /// `settings` are those of the rig: a camera's own are about that camera.
  std::shared_ptr<stream::MqttPublisher> publisher(const std::string& address,
                                                   const options::Settings& settings);

  /// Null without one.
  [[nodiscard]] Store* store() { return store_ ? &*store_ : nullptr; }
  [[nodiscard]] ClipConverter& converter() { return converter_; }

  /// In the background: closes what no camera uses, and deletes what is past `retention`.
  void tidy(Retention retention);

  /// Waits for the lines that are left, once the cameras have ended.
  void finish_logs();

  /// The error, if a pipe has closed.
  [[nodiscard]] std::optional<std::string> reader_gone() const;

 private:
  template <class T>
  using ByName = std::map<std::string, std::shared_ptr<T>>;

  void resume_conversions();
  void close_unused();
  void prune(const Retention& retention);

  mutable std::mutex mutex_;
  ByName<LineLog> logs_;
  ByName<Archive> archives_;
  ByName<stream::MqttPublisher> publishers_;
  std::optional<Store> store_;
  ClipConverter converter_;
  Outage pruning_{"deleting old files"};
  Worker worker_;
};

}  // namespace pulvinar::watch
