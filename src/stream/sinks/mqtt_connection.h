#pragma once

#include <memory>
#include <optional>
#include <string>

#include "media/connection.h"
#include "stream/sinks/mqtt_address.h"

struct mosquitto;

namespace pulvinar::stream {

/// One connection to a broker. The status topic is retained as "online", and as "offline" after the
/// connection ends in any way. Any method throws Error, with the cause, if it fails or is lost.
class MqttConnection {
 public:
  /// Starts to connect.
  MqttConnection(const MqttAddress& address, const media::TlsOptions& tls);
  MqttConnection(const MqttConnection&) = delete;
  MqttConnection& operator=(const MqttConnection&) = delete;
  ~MqttConnection() = default;

  /// Reads and writes, waiting for up to a twentieth of a second.
  void poll();

  /// Whether the broker has accepted the connection, and acknowledged all that was published.
  [[nodiscard]] bool is_ready() const { return is_accepted_ && unacknowledged_ == 0; }

  /// Sets the status to "online", as is done once the broker accepts.
  void announce() { send(status_topic_, "online", true); }

  void publish(const std::string& topic, const std::string& message);

 private:
  void set_up_tls(const media::TlsOptions& tls);
  void send(const std::string& topic, std::string_view message, bool retained);
  void check(int status) const;

  std::string status_topic_;
  std::optional<int> answer_;  ///< The broker's, to the request to connect.
  bool is_accepted_ = false;
  int unacknowledged_ = 0;
  std::string logged_error_;
  std::unique_ptr<mosquitto, void (*)(mosquitto*)> client_;
};

}  // namespace pulvinar::stream
