#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace pulvinar::stream {

/// mqtt://[USER[:PASSWORD]@]HOST[:PORT]/TOPIC, or mqtts:// for TLS.
struct MqttAddress {
  std::string host{};
  int port = 0;
  std::string topic{};  ///< It may hold {name}.
  std::string user{};
  std::optional<std::string> password{};
  bool has_tls = false;

  /// A name stays within one level, and is no wildcard.
  [[nodiscard]] std::string topic_for(std::string_view name) const;
  [[nodiscard]] std::string status_topic() const { return topic_for("pulvinar") + "/status"; }
};

bool is_mqtt_address(std::string_view text);

/// The login is taken as it stands, up to the last @. Throws UsageError, which holds no secret.
MqttAddress parse_mqtt_address(std::string_view text);

}  // namespace pulvinar::stream
