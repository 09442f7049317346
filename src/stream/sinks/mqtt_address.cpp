#include "stream/sinks/mqtt_address.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/parse.h"
#include "core/redact.h"
#include "stream/jobs/names.h"

namespace pulvinar::stream {

std::string MqttAddress::topic_for(std::string_view name) const {
  return fill_template(
      topic, std::array{TemplateField{"{name}", percent_encoded(printable(name), "/+#$")}});
}

bool is_mqtt_address(std::string_view text) {
  return text.starts_with("mqtt:") || text.starts_with("mqtts:");
}

MqttAddress parse_mqtt_address(std::string_view text) {
  constexpr auto kNone = std::string_view::npos;
  constexpr std::size_t kLongestTopic = 1000;
  const auto refuse = [shown = redact_address(text)](std::string_view fault) {
    return UsageError(fmt::format("{} {}; write it as mqtt://HOST:1883/TOPIC", shown, fault));
  };
  MqttAddress address{.has_tls = text.starts_with("mqtts:")};
  text.remove_prefix(text.find(':') + 1);
  if (!text.starts_with("//")) throw refuse("lacks a slash");
  text.remove_prefix(2);
  if (const std::size_t at = text.rfind('@'); at != kNone) {
    const std::size_t colon = std::min(text.find(':'), at);
    address.user = text.substr(0, colon);
    if (colon < at) address.password = text.substr(colon + 1, at - colon - 1);
    text.remove_prefix(at + 1);
  }

  const std::size_t slash = text.find('/');
  if (slash == kNone || slash + 1 == text.size()) throw refuse("has no topic");
  address.topic = text.substr(slash + 1);
  std::string plain = address.topic;
  for (std::size_t at = 0; (at = plain.find("{name}")) != kNone;) plain.replace(at, 6, "name");
  if (plain.find_first_of("+#{}") != kNone || printable(address.topic) != address.topic ||
      address.topic.size() > kLongestTopic) {
    throw refuse(
        "needs a topic of up to 1000 bytes of text, without + or #, and with braces only in "
        "{name}");
  }

  const std::string_view server = text.substr(0, slash);
  const bool is_ipv6 = server.starts_with('[') && server.find(']') != kNone;
  const std::size_t colon = server.find(':', is_ipv6 ? server.find(']') : 0);
  address.host = is_ipv6 ? server.substr(1, server.find(']') - 1) : server.substr(0, colon);
  if (address.host.empty()) throw refuse("has no host");
  const int usual_port = address.has_tls ? 8883 : 1883;
  const std::optional<int> port =
      colon == kNone ? usual_port : number_within<int>(server.substr(colon + 1), {1, 65535});
  if (!port) throw refuse("has no valid port");
  address.port = *port;
  return address;
}

}  // namespace pulvinar::stream
