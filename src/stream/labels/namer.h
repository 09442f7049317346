#pragma once

#include <condition_variable>
#include <future>
#include <list>
#include <memory>
#include <mutex>
#include <span>
#include <thread>
#include <vector>

#include "stream/labels/booth.h"
#include "stream/placement/placement.h"

namespace pulvinar::stream {

class Rig;

/// Classifies the crops of all of a rig's streams, on a thread of its own, since that waits for a
/// device. Whatever is waiting becomes the next batch. If its unit fails, it takes another.
/// Thread safe.
class Namer {
 public:
  Namer(Rig& rig, Observers observers);

  /// Returns at once, with a classification to come for each crop. All crops for one model have one
  /// size. A classification holds what the model threw, or a DeviceError if no unit could do the
  /// work.
  std::vector<std::future<models::Classification>> submit(
      const std::shared_ptr<const models::Recogniser>& model,
      std::span<const models::Example> crops);

 private:
  struct Order {
    std::shared_ptr<const models::Recogniser> model;
    models::Example crop;
    std::promise<models::Classification> classification{};
  };

  void work(const std::stop_token& stop);
  std::vector<Order> next_batch(const std::stop_token& stop);
  std::vector<models::Classification> classify(const std::vector<Order>& batch);

  Rig& rig_;
  Observers observers_;
  Units usable_;  ///< These two are the thread's own.
  std::unique_ptr<Booth> booth_;

  std::mutex mutex_;
  std::condition_variable_any ordered_;
  std::list<Order> orders_;
  std::jthread thread_;
};

}  // namespace pulvinar::stream
