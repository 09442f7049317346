#pragma once

#include <exception>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "models/recognition/recogniser.h"
#include "stream/engine/device_pool.h"
#include "stream/engine/stage_clock.h"
#include "stream/engine/workers.h"

namespace pulvinar::stream {

/// One crop for a recogniser, and later its result. Thread safe, once it is submitted.
class ClassifierRequest {
 public:
  explicit ClassifierRequest(std::shared_ptr<const models::Recogniser> model)
      : model_(std::move(model)) {}

  [[nodiscard]] const std::shared_ptr<const models::Recogniser>& model() const { return model_; }
  [[nodiscard]] const std::shared_ptr<models::Example>& crop() const { return crop_; }

  /// None until it is ready. Throws what the model threw, or a DeviceError if no device could work.
  [[nodiscard]] std::optional<models::Classification> result() const;

  /// Calls `callback` when it is ready, perhaps at once. There is room for one.
  void on_ready(std::function<void()> callback);

  void resolve(std::optional<models::Classification> result, std::exception_ptr failure);

 private:
  std::shared_ptr<const models::Recogniser> model_;
  std::shared_ptr<models::Example> crop_ = std::make_shared<models::Example>();

  mutable std::mutex mutex_;
  std::optional<models::Classification> result_;
  std::exception_ptr failure_;
  std::function<void()> callback_;
};

/// The last of `devices` that has the pin; or else the last GPU; or else the last.
const LogicalDevice& recognition_device(const DeviceList& devices,
                                        const std::optional<devices::DeviceId>& pin);

/// Classifies the crops of any number of streams, on a thread of its own, since classifiers wait
/// for their device. Whatever is waiting becomes the next batch. If its device fails, it takes
/// another. Thread safe.
class ClassifierBatcher {
 public:
  ClassifierBatcher(DevicePool& devices, std::optional<devices::DeviceId> pin, Observers observers);
  ~ClassifierBatcher();

  /// Returns at once. All crops for one model have one size.
  void submit(std::span<const std::shared_ptr<ClassifierRequest>> requests);

 private:
  using Requests = std::vector<std::shared_ptr<ClassifierRequest>>;
  class DeviceClassifier;

  Requests next_batch();
  void resolve(const Requests& batch);
  std::vector<models::Classification> classify(const Requests& batch);

  DevicePool& devices_;
  std::optional<devices::DeviceId> pin_;
  Observers observers_;
  DeviceList usable_;  ///< These two are the thread's own.
  std::unique_ptr<DeviceClassifier> classifier_;

  std::mutex mutex_;
  std::list<std::shared_ptr<ClassifierRequest>> waiting_;
  SerialThread thread_;
};

}  // namespace pulvinar::stream
