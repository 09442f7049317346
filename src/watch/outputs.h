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
  /// `store` is a folder, or empty. After `stop`, a pipe that takes nothing is given up.
  Outputs(const std::string& store, std::stop_token stop);
  Outputs(const Outputs&) = delete;
  Outputs& operator=(const Outputs&) = delete;

  /// Gives the brokers their time-out to take the events that are left.
  ~Outputs();

  std::shared_ptr<LineLog> log(const std::string& target);
  std::shared_ptr<Archive> archive(const std::filesystem::path& folder);
  std::shared_ptr<stream::MqttPublisher> publisher(const std::string& address,
                                                   const options::Settings& settings);

  /// Null without one.
  [[nodiscard]] Store* store() { return store_ ? &*store_ : nullptr; }
  [[nodiscard]] ClipConverter& converter() { return converter_; }

  /// In the background: closes what no camera uses, and deletes what is past `retention`.
  void tidy(Retention retention);

  /// A pipe has closed. The rig cannot go on as it was asked to.
  void note_reader_gone(const std::string& error);
  [[nodiscard]] std::optional<std::string> reader_gone() const;

 private:
  template <class T>
  using ByName = std::map<std::string, std::shared_ptr<T>>;

  void close_unused();
  void prune(const Retention& retention);

  std::stop_token stop_;
  mutable std::mutex mutex_;
  std::optional<std::string> reader_gone_;
  ByName<LineLog> logs_;
  ByName<Archive> archives_;
  ByName<stream::MqttPublisher> publishers_;
  std::optional<Store> store_;
  ClipConverter converter_;
  Outage pruning_{"deleting old files"};
  Worker worker_;
};

}  // namespace pulvinar::watch
