#include "stream/stages/detector_queue.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "core/error.h"
#include "core/log.h"

namespace pulvinar::stream {

LookRequest::LookRequest(Input input)
    : input_(std::move(input)), looks_(input_.windows.size()), unresolved_(looks_.size()) {}

bool LookRequest::is_ready() const {
  const std::scoped_lock lock(mutex_);
  return unresolved_ == 0;
}

void LookRequest::on_ready(std::function<void()> callback) {
  std::unique_lock lock(mutex_);
  if (unresolved_ > 0) return callback_.swap(callback);
  lock.unlock();
  callback();
}

const std::vector<models::Look>& LookRequest::looks() const {
  if (failure_) std::rethrow_exception(failure_);
  return looks_;
}

void LookRequest::resolve(std::size_t window, models::Look look,
                          const std::exception_ptr& failure) {
  std::unique_lock lock(mutex_);
  looks_[window] = std::move(look);
  if (failure) failure_ = failure;
  if (--unresolved_ > 0) return;
  input_.picture = {};
  const std::function<void()> callback = std::exchange(callback_, nullptr);
  lock.unlock();
  if (callback) callback();
}

/// One session, with its queue.
class DetectorQueue::Worker {
 public:
  explicit Worker(const DetectorQueue& owner)
      : detector_(owner.detector_),
        device_(owner.device_.device),
        queue_(device_->make_queue()),
        session_(*detector_, *queue_, owner.plan_.batch, owner.plan_.threads) {}

  std::vector<models::Look> run(std::span<const Item> batch) {
    std::map<const LookRequest*, devices::PictureBuffer> pictures;
    std::vector<models::DetectorWindow> windows;
    float least_confidence = 1;
    for (const auto& [request, window] : batch) {
      const LookRequest::Input& input = request->input_;
      if (!pictures.contains(request.get())) pictures[request.get()] = on_device(input.picture);
      windows.push_back(
          {pictures[request.get()].picture, input.pixel_aspect, input.windows[window]});
      least_confidence = std::min(least_confidence, input.least_confidence);
    }
    return session_.run(windows, least_confidence);
  }

 private:
  devices::PictureBuffer on_device(const Resident<devices::PictureBuffer>& source) {
    if (source.device->is_gpu() || device_->shares_host_memory()) return source.pixels;
    auto copy = devices::allocate_picture(device_->memory(), source.pixels.picture.format);
    devices::copy_picture(*queue_, copy.picture, source.pixels.picture);
    return copy;
  }

  std::shared_ptr<const models::Detector> detector_;
  std::shared_ptr<devices::Device> device_;
  std::unique_ptr<devices::Queue> queue_;
  models::DetectorSession session_;
};

DetectorQueue::DetectorQueue(std::shared_ptr<const models::Detector> detector,
                             const LogicalDevice& device, Observers observers)
    : detector_(std::move(detector)), device_(device), observers_(observers) {
  for (int session = 0; session < plan_.sessions; ++session) {
    threads_.emplace_back(std::bind_front(&DetectorQueue::work, this));
  }
}

// On a GPU a small batch is bound by its launches, so more sessions help. Two let one read its
// results while the other runs. On a CPU, batches gain nothing, and nor do many threads on one
// image.
DetectorQueue::Plan DetectorQueue::plan() const {
  constexpr std::uintmax_t kLargeNetwork = 32 << 20;
  constexpr int kThreadsOnCpu = 4;
  const int cores = std::max<int>(std::thread::hardware_concurrency(), 1);
  const int threads = std::min(cores, kThreadsOnCpu);
  const bool is_large = detector_->file_bytes > kLargeNetwork;
  if (!device_.is_gpu()) {
    return {std::min(cores / threads, is_large ? 2 : 8), detector_->fixed_batch.value_or(1),
            threads};
  }
  const int batch = detector_->fixed_batch.value_or(is_large ? 8 : 16);
  return {batch < 4 && !is_large ? 4 : 2, batch, threads};
}

void DetectorQueue::submit(const std::shared_ptr<LookRequest>& request) {
  const std::scoped_lock lock(mutex_);
  constexpr std::chrono::milliseconds kLongestWait{10};
  auto due = std::chrono::steady_clock::now();
  if (request->input_.may_wait) due += kLongestWait;
  due_ = waiting_.empty() ? due : std::min(due_, due);
  for (std::size_t window = 0; window < request->looks_.size(); ++window) {
    waiting_.emplace(turn_ + 1 + window, WaitingWindow{request, window});
  }
  added_.notify_all();
}

std::vector<DetectorQueue::Item> DetectorQueue::next_batch(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  std::vector<Item> batch;
  while (batch.empty()) {
    added_.wait(lock, stop, [&] { return !waiting_.empty(); });
    if (stop.stop_requested()) break;
    // A short batch costs as much as a full one.
    const auto is_due = [&] {
      return std::ssize(waiting_) >= plan_.batch || std::chrono::steady_clock::now() >= due_;
    };
    added_.wait_until(lock, stop, std::chrono::steady_clock::time_point(due_), is_due);
    if (!is_due()) continue;
    for (; !waiting_.empty() && std::ssize(batch) < plan_.batch; waiting_.erase(waiting_.begin())) {
      turn_ = waiting_.begin()->first;
      const auto& [request, window] = waiting_.begin()->second;
      if (auto wanted = request.lock()) batch.push_back({std::move(wanted), window});
    }
  }
  return batch;
}

void DetectorQueue::work(const std::stop_token& stop) {
  const StageClock clock(observers_, "detect", device_.label);
  std::shared_ptr<Worker> worker;
  try {
    worker = std::make_shared<Worker>(*this);
  } catch (const std::exception& error) {
    log::debug("{}", error.what());  // The first batch tries again, and tells its streams.
  }
  opening_.count_down();
  for (auto batch = next_batch(stop); !batch.empty(); batch = next_batch(stop)) {
    const auto looks = std::make_shared<std::vector<models::Look>>(batch.size());
    std::exception_ptr failure;
    try {
      if (!worker) worker = std::make_shared<Worker>(*this);
      const StageClock::Scope scope(clock, static_cast<int>(batch.size()));
      device_.device->call_driver([worker, batch, looks] { *looks = worker->run(batch); });
    } catch (...) {
      failure = std::current_exception();
    }
    for (std::size_t i = 0; i < batch.size(); ++i) {
      batch[i].request->resolve(batch[i].window, failure ? models::Look{} : (*looks)[i], failure);
    }
  }
  device_.device->release_in_driver([last = std::move(worker)] {});
}

std::shared_ptr<DetectorQueue> DetectorQueues::get(
    const std::shared_ptr<const models::Detector>& detector, const LogicalDevice& device) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(queues_, [](const auto& entry) { return entry.second.expired(); });
  std::weak_ptr<DetectorQueue>& known = queues_[{detector.get(), &device}];
  std::shared_ptr<DetectorQueue> queue = known.lock();
  if (!queue) known = queue = std::make_shared<DetectorQueue>(detector, device, observers_);
  return queue;
}

}  // namespace pulvinar::stream
