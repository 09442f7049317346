#include "stream/sinks/mqtt_publisher.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <optional>
#include <utility>

#include "core/error.h"
#include "core/log.h"
#include "core/redact.h"
#include "core/text.h"
#include "stream/sinks/mqtt_connection.h"
#include "stream/sources/timing.h"

namespace pulvinar::stream {

MqttPublisher::MqttPublisher(const std::string& address, media::TlsOptions tls, double timeout)
    : name_(redact_address(address)),
      address_(parse_mqtt_address(address)),
      tls_(std::move(tls)),
      timeout_(timeout),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

void MqttPublisher::publish(std::string_view name, std::string message) {
  const std::scoped_lock lock(mutex_);
  queue_.push_back({address_.topic_for(name), std::move(message)});
  if (queue_.size() <= kMostQueued) return;
  queue_.pop_front();
  ++removed_;
  if (std::exchange(has_overflowed_, true)) return;
  log::warning("{} events wait for {}, so the oldest are being lost", kMostQueued, name_);
}

void MqttPublisher::flush() {
  std::unique_lock lock(mutex_);
  for (const std::int64_t goal = removed_ + std::ssize(queue_); removed_ < goal;) {
    const std::int64_t before = removed_;
    if (progress_.wait_for(lock, to_duration(timeout_), [&] { return removed_ > before; }))
      continue;
    throw Error(fmt::format("{} has not taken {}: {}", name_, counted(goal - removed_, "event"),
                            outage_.empty() ? "it does not answer" : outage_));
  }
}

bool MqttPublisher::is_full() const {
  const std::scoped_lock lock(mutex_);
  return queue_.size() >= kMostQueued;
}

void MqttPublisher::take_over(MqttPublisher& other) {
  constexpr std::chrono::seconds kAfterWill{1};
  other.thread_ = {};
  const std::scoped_lock lock(mutex_, other.mutex_);
  std::ranges::move(std::exchange(other.queue_, {}), std::back_inserter(queue_));
  announce_at_ = Clock::now() + kAfterWill;
}

std::string MqttPublisher::key_of(const std::string& address, const media::TlsOptions& tls) {
  return fmt::format("{} {} {}", static_cast<int>(tls.verify), tls.ca_file, address);
}

void MqttPublisher::run(const std::stop_token& stop) {
  Backoff backoff({.longest_backoff_seconds = 2}, std::nullopt);
  do {
    try {
      return send_all(stop);
    } catch (const std::exception& error) {
      const std::scoped_lock lock(mutex_);
      if (!std::exchange(outage_, error.what()).empty()) continue;
      log::warning("{}: keeping its events and reconnecting, after: {}", name_, outage_);
      backoff.relax();
    }
  } while (backoff.pause(stop));
}

// One message is on its way at a time, and leaves the queue only when it is acknowledged.
void MqttPublisher::send_all(const std::stop_token& stop) {
  MqttConnection connection(address_, tls_);
  std::optional<std::int64_t> sent;  // Its number.
  for (Clock::time_point ready_at = Clock::now(); !stop.stop_requested(); connection.poll()) {
    if (!connection.is_ready()) {
      if (seconds_between(ready_at, Clock::now()) < timeout_) continue;
      throw Error(fmt::format("no answer came in {:g} s", timeout_));
    }
    ready_at = Clock::now();
    const std::scoped_lock lock(mutex_);
    if (!std::exchange(outage_, {}).empty()) log::info("{}: connected again", name_);
    if (std::exchange(sent, std::nullopt) == removed_) {
      queue_.pop_front();
      ++removed_;
      progress_.notify_all();
    }
    if (announce_at_ && Clock::now() >= *announce_at_) {
      announce_at_.reset();
      connection.announce();
    }
    has_overflowed_ &= !queue_.empty();
    if (queue_.empty()) continue;
    connection.publish(queue_.front().topic, queue_.front().text);
    sent = removed_;
  }
}

std::shared_ptr<MqttPublisher> MqttPublishers::get(const std::string& address,
                                                   const media::TlsOptions& tls, double timeout) {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<MqttPublisher>& publisher = publishers_[MqttPublisher::key_of(address, tls)];
  if (!publisher) publisher = std::make_shared<MqttPublisher>(address, tls, timeout);
  return publisher;
}

}  // namespace pulvinar::stream
