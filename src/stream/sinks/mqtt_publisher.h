#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "media/connection.h"
#include "stream/sinks/mqtt_address.h"

namespace pulvinar::stream {

/// Sends messages to a broker from a thread of its own: in order, and at least once. While the
/// broker is away they are queued, and it connects again. Thread safe.
class MqttPublisher {
 public:
  static constexpr std::size_t kMostQueued = 10'000;

  /// `timeout` is the seconds that the broker may take to answer. Throws UsageError for a bad
  /// address.
  MqttPublisher(const std::string& address, media::TlsOptions tls, double timeout);

  /// `name` is its stream's. It never waits. If the queue is full, its oldest message is lost.
  void publish(std::string_view name, std::string message);

  /// Waits until the broker has all messages so far. Throws Error if it takes none for `timeout`.
  void flush();

  [[nodiscard]] bool is_full() const;

  /// Whether `other` sends to the same topics, perhaps by another login or broker.
  [[nodiscard]] bool has_topic_of(const MqttPublisher& other) const {
    return address_.topic == other.address_.topic;
  }

  /// Closes `other` and queues what it had left. The status that its will has set is put right.
  void take_over(MqttPublisher& other);

  /// The same for those that can share a connection.
  static std::string key_of(const std::string& address, const media::TlsOptions& tls);

 private:
  struct Message {
    std::string topic;
    std::string text;
  };

  void run(const std::stop_token& stop);
  void send_all(const std::stop_token& stop);

  std::string name_;  ///< For messages.
  MqttAddress address_;
  media::TlsOptions tls_;
  double timeout_;

  mutable std::mutex mutex_;
  std::condition_variable_any progress_;
  std::deque<Message> queue_;
  std::int64_t removed_ = 0;  ///< From the queue, whether sent or lost.
  bool has_overflowed_ = false;
  std::optional<std::chrono::steady_clock::time_point> announce_at_;
  std::string outage_;  ///< Its cause; empty while there is none.

  std::jthread thread_;
};

/// Lets the streams that name one address share a connection. Thread safe.
class MqttPublishers {
 public:
  std::shared_ptr<MqttPublisher> get(const std::string& address, const media::TlsOptions& tls,
                                     double timeout);

 private:
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<MqttPublisher>> publishers_;
};

}  // namespace pulvinar::stream
