#include "stream/sinks/mqtt_connection.h"

#include <mosquitto.h>

#include <cerrno>
#include <new>
#include <system_error>

#include "core/error.h"

namespace pulvinar::stream {
namespace {

constexpr int kAtLeastOnce = 1;

mosquitto* make_client(void* owner) {
  [[maybe_unused]] static const int initialised = mosquitto_lib_init();
  mosquitto* const client = mosquitto_new(nullptr, true, owner);
  if (client == nullptr) throw std::bad_alloc();
  return client;
}

}  // namespace

// It never says goodbye, so that the broker publishes its will after a clean end too.
MqttConnection::MqttConnection(const MqttAddress& address, const media::TlsOptions& tls)
    : status_topic_(address.status_topic()), client_(make_client(this), mosquitto_destroy) {
  constexpr int kKeepAliveSeconds = 10;
  constexpr std::string_view kWill = "offline";
  mosquitto* const client = client_.get();
  mosquitto_connect_callback_set(client, [](mosquitto*, void* self, int answer) {
    static_cast<MqttConnection*>(self)->answer_ = answer;
  });
  mosquitto_publish_callback_set(client, [](mosquitto*, void* self, int /*id*/) {
    --static_cast<MqttConnection*>(self)->unacknowledged_;
  });
  mosquitto_log_callback_set(client, [](mosquitto*, void* self, int level, const char* text) {
    std::string& first = static_cast<MqttConnection*>(self)->logged_error_;
    if (level == MOSQ_LOG_ERR && first.empty()) first = text;
  });
  check(mosquitto_will_set(client, status_topic_.c_str(), kWill.size(), kWill.data(), kAtLeastOnce,
                           true));
  if (!address.user.empty()) {
    check(mosquitto_username_pw_set(client, address.user.c_str(),
                                    address.password ? address.password->c_str() : nullptr));
  }
  if (address.has_tls) set_up_tls(tls);
  check(mosquitto_connect_async(client, address.host.c_str(), address.port, kKeepAliveSeconds));
}

void MqttConnection::set_up_tls(const media::TlsOptions& tls) {
  mosquitto* const client = client_.get();
  check(tls.ca_file.empty()
            ? mosquitto_int_option(client, MOSQ_OPT_TLS_USE_OS_CERTS, 1)
            : mosquitto_tls_set(client, tls.ca_file.c_str(), nullptr, nullptr, nullptr, nullptr));
  const bool verify = tls.verify != media::TlsVerify::off;
  check(mosquitto_tls_opts_set(client, verify ? 1 : 0, nullptr, nullptr));
}

void MqttConnection::poll() {
  constexpr int kWaitMs = 50;
  check(mosquitto_loop(client_.get(), kWaitMs, 1));
  if (answer_ != 0 || is_accepted_) return;
  is_accepted_ = true;
  announce();
}

void MqttConnection::publish(const std::string& topic, const std::string& message) {
  send(topic, message, false);
}

void MqttConnection::send(const std::string& topic, std::string_view message, bool retained) {
  ++unacknowledged_;
  check(mosquitto_publish(client_.get(), nullptr, topic.c_str(), static_cast<int>(message.size()),
                          message.data(), kAtLeastOnce, retained));
}

void MqttConnection::check(int status) const {
  const int system_error = errno;
  if (status == MOSQ_ERR_SUCCESS) return;
  if (answer_.value_or(0) != 0) throw Error(mosquitto_connack_string(answer_.value_or(0)));
  if (!logged_error_.empty()) throw Error(logged_error_);
  throw Error(status == MOSQ_ERR_ERRNO ? std::generic_category().message(system_error)
                                       : mosquitto_strerror(status));
}

}  // namespace pulvinar::stream
