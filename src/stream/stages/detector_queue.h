#pragma once

#include <chrono>
#include <condition_variable>
#include <exception>
#include <functional>
#include <latch>
#include <map>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "models/detection/detector.h"
#include "models/detection/look_budget.h"
#include "stream/engine/device_pool.h"
#include "stream/engine/slot.h"
#include "stream/engine/stage_clock.h"

namespace pulvinar::stream {

/// The windows of one frame for a detector, and later what it has found. Thread safe.
class LookRequest {
 public:
  struct Input {
    Resident<devices::PictureBuffer> picture;
    Ratio pixel_aspect;
    std::vector<Rect> windows;
    float least_confidence = 0;
    bool may_wait = false;  ///< For some milliseconds, so that its batch fills.
  };

  explicit LookRequest(Input input);

  [[nodiscard]] bool is_ready() const;

  /// Calls `callback` when it is ready, perhaps at once. There is room for one.
  void on_ready(std::function<void()> callback);

  /// Once it is ready. Throws what the detector threw.
  [[nodiscard]] const std::vector<models::Look>& looks() const;

 private:
  friend class DetectorQueue;

  void resolve(std::size_t window, models::Look look, const std::exception_ptr& failure);

  Input input_;
  mutable std::mutex mutex_;
  std::vector<models::Look> looks_;
  std::size_t unresolved_;
  std::exception_ptr failure_;
  std::function<void()> callback_;
};

/// Runs one detector on one device, for any number of streams. Their requests take turns, a window
/// at a time. Each of its sessions has a thread. Thread safe.
class DetectorQueue {
 public:
  /// It does not wait for its sessions.
  DetectorQueue(std::shared_ptr<const models::Detector> detector, const LogicalDevice& device,
                Observers observers);

  /// Until each session is open, or has failed to.
  void wait_until_ready() const { opening_.wait(); }

  /// Its picture is on this device or on the host. It returns at once. A request that nobody
  /// holds any more is dropped.
  void submit(const std::shared_ptr<LookRequest>& request);

  [[nodiscard]] models::SpareLooks& spare_looks() { return spare_looks_; }

 private:
  /// How many sessions there are, and what each takes.
  struct Plan {
    int sessions;
    int batch;
    int threads;
  };

  struct Item {
    std::shared_ptr<LookRequest> request;
    std::size_t window;
  };

  struct WaitingWindow {
    std::weak_ptr<LookRequest> request;
    std::size_t window;
  };

  class Worker;

  [[nodiscard]] Plan plan() const;
  void work(const std::stop_token& stop);
  std::vector<Item> next_batch(const std::stop_token& stop);

  std::shared_ptr<const models::Detector> detector_;
  const LogicalDevice& device_;
  Observers observers_;
  Plan plan_ = plan();
  models::SpareLooks spare_looks_;
  std::latch opening_{plan_.sessions};

  std::mutex mutex_;
  std::condition_variable_any added_;
  std::multimap<std::size_t, WaitingWindow> waiting_;  ///< By their turns.
  std::size_t turn_ = 0;
  std::chrono::steady_clock::time_point due_;  ///< When what is waiting must start.
  std::vector<std::jthread> threads_;
};

/// Lets the streams of one engine share queues. Thread safe.
class DetectorQueues {
 public:
  explicit DetectorQueues(Observers observers) : observers_(observers) {}

  std::shared_ptr<DetectorQueue> get(const std::shared_ptr<const models::Detector>& detector,
                                     const LogicalDevice& device);

 private:
  Observers observers_;
  std::mutex mutex_;
  std::map<std::pair<const models::Detector*, const LogicalDevice*>, std::weak_ptr<DetectorQueue>>
      queues_;
};

}  // namespace pulvinar::stream
