#include "watch/outputs.h"

#include <fmt/core.h>

#include <functional>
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

}  // namespace

Outputs::Outputs(const std::string& store, std::stop_token stop) : stop_(std::move(stop)) {
  if (!store.empty()) store_.emplace(archive(store), store);
}

Outputs::~Outputs() {
  const std::scoped_lock lock(mutex_);
  for (const auto& [name, publisher] : publishers_) {
    try {
      publisher->flush();
    } catch (const Error& error) {
      log::warning("{}", error.what());
    }
  }
}

std::shared_ptr<LineLog> Outputs::log(const std::string& target) {
  const std::scoped_lock lock(mutex_);
  return find_or_open(logs_, target == "-" ? target : normal_name(target), target, stop_,
                      std::bind_front(&Outputs::note_reader_gone, this));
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
  const auto is_unused = [](const auto& entry) { return entry.second.use_count() == 1; };
  const std::scoped_lock lock(mutex_);
  std::erase_if(logs_, is_unused);
  std::erase_if(archives_, is_unused);
  std::erase_if(publishers_,
                [&](const auto& entry) { return is_unused(entry) && entry.second->is_empty(); });
}

// One folder that fails must not keep the others from making room.
void Outputs::prune(const Retention& retention) {
  std::unique_lock lock(mutex_);
  const ByName<Archive> archives = archives_;
  lock.unlock();
  for (const auto& entry : archives) pruning_.attempt([&] { entry.second->prune(retention); });
  if (store_) store_->events.prune(retention);
}

void Outputs::note_reader_gone(const std::string& error) {
  const std::scoped_lock lock(mutex_);
  reader_gone_ = error;
}

std::optional<std::string> Outputs::reader_gone() const {
  const std::scoped_lock lock(mutex_);
  return reader_gone_;
}

}  // namespace pulvinar::watch
