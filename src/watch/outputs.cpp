#include "watch/outputs.h"

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include "core/error.h"
#include "core/log.h"

namespace pulvinar::watch {
namespace {

std::string normal_name(const std::filesystem::path& path) {
  return std::filesystem::absolute(path).lexically_normal();
}

template <class T, class... Arguments>
std::shared_ptr<T> find_or_open(std::map<std::string, std::shared_ptr<T>>& open,
                                const std::string& name, Arguments&&... arguments) {
  if (!open.contains(name)) {
    open.emplace(name, std::make_shared<T>(std::forward<Arguments>(arguments)...));
  }
  return open.at(name);
}

/// Removes those that no camera holds.
template <class T>
std::vector<std::shared_ptr<T>> take_unused(std::map<std::string, std::shared_ptr<T>>& open) {
  std::vector<std::shared_ptr<T>> unused;
  std::erase_if(open, [&](const auto& entry) {
    const bool is_unused = entry.second.use_count() == 1;
    if (is_unused) unused.push_back(entry.second);
    return is_unused;
  });
  return unused;
}

void flush_or_warn(stream::MqttPublisher& publisher) try {
  publisher.flush();
} catch (const Error& error) {
  log::warning("{}", error.what());
}

}  // namespace

Outputs::Outputs(const std::string& store) {
  if (store.empty()) return;
  store_.emplace(archive(store), store).outage.attempt([this] { resume_conversions(); });
}

Outputs::~Outputs() {
  worker_.wait(std::chrono::minutes(1));
  close_unused();
}

/// Of the clips that were being written or converted when the last run ended.
void Outputs::resume_conversions() {
  constexpr int kLatestEvents = 1000;
  std::set<std::filesystem::path> seen;
  for (const StoredEvent& event : store_->events.find({.most = kLatestEvents})) {
    std::error_code missing;
    if (seen.insert(event.clip).second && exists(unconverted_name(event.clip), missing)) {
      converter_.convert(event.clip, *store_->archive, event.camera);
    }
  }
}

std::shared_ptr<LineLog> Outputs::log(const std::string& target) {
  const std::scoped_lock lock(mutex_);
  return find_or_open(logs_, target == "-" ? target : normal_name(target), target);
}

std::shared_ptr<Archive> Outputs::archive(const std::filesystem::path& folder) {
  const std::scoped_lock lock(mutex_);
  return find_or_open(archives_, normal_name(folder / ""), folder);
}

std::shared_ptr<stream::MqttPublisher> Outputs::publisher(const std::string& address,
                                                          const options::Settings& settings) {
  const media::TlsOptions tls = settings.connection().tls;
  const std::scoped_lock lock(mutex_);
  return find_or_open(publishers_, stream::MqttPublisher::key_of(address, tls), address, tls,
                      settings.open_timeout);
}

void Outputs::tidy(Retention retention) {
  if (worker_.backlog() > 0) return;
  worker_.post([this, retention = std::move(retention)] {
    close_unused();
    pruning_.attempt([&] { prune(retention); });
  });
}

void Outputs::close_unused() {
  std::unique_lock lock(mutex_);
  take_unused(archives_);  // Under the lock, so that the folder is free when it is next asked for.
  const auto logs = take_unused(logs_);
  const auto publishers = take_unused(publishers_);
  for (const auto& old : publishers) {
    const auto successor = std::ranges::find_if(
        publishers_, [&](const auto& entry) { return entry.second->has_topic_of(*old); });
    if (successor != publishers_.end()) successor->second->take_over(*old);
  }
  lock.unlock();
  for (const auto& old : publishers) flush_or_warn(*old);
}

// One folder that fails must not keep the others from making room.
void Outputs::prune(const Retention& retention) {
  std::unique_lock lock(mutex_);
  const ByName<Archive> archives = archives_;
  lock.unlock();
  for (const auto& entry : archives) pruning_.attempt([&] { entry.second->prune(retention); });
  if (store_) store_->events.prune(retention);
}

void Outputs::finish_logs() {
  const std::scoped_lock lock(mutex_);
  for (const auto& [name, log] : logs_) log->finish();
}

std::optional<std::string> Outputs::reader_gone() const {
  const std::scoped_lock lock(mutex_);
  for (const auto& [name, log] : logs_) {
    if (std::optional<std::string> error = log->reader_gone()) return error;
  }
  return std::nullopt;
}

}  // namespace pulvinar::watch
