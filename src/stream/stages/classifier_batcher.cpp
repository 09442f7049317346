#include "stream/stages/classifier_batcher.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/error.h"
#include "core/log.h"
#include "models/recognition/batches.h"

namespace pulvinar::stream {

std::optional<models::Classification> ClassifierRequest::result() const {
  const std::scoped_lock lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
  return result_;
}

void ClassifierRequest::on_ready(std::function<void()> callback) {
  std::unique_lock lock(mutex_);
  if (!result_ && !failure_) return callback_.swap(callback);
  lock.unlock();
  callback();
}

void ClassifierRequest::resolve(std::optional<models::Classification> result,
                                std::exception_ptr failure) {
  std::unique_lock lock(mutex_);
  result_ = std::move(result);
  failure_ = std::move(failure);
  const std::function<void()> callback = std::exchange(callback_, nullptr);
  lock.unlock();
  if (callback) callback();
}

const LogicalDevice& recognition_device(const DeviceList& devices,
                                        const std::optional<devices::DeviceId>& pin) {
  const auto rank = [&](const LogicalDevice* each) {
    return std::pair(pin == each->device->id(), each->is_gpu());
  };
  return **std::ranges::max_element(devices.rbegin(), devices.rend(), {}, rank);
}

/// Classifies crops on one device, and keeps the recognisers that are in use loaded there.
class ClassifierBatcher::DeviceClassifier {
 public:
  DeviceClassifier(const LogicalDevice& device, Observers observers)
      : clock_(observers, "recognition", device.label), queue_(device.device->make_queue()) {
    uploader_.emplace(*queue_);
  }

  std::vector<models::Classification> classify(
      const std::shared_ptr<const models::Recogniser>& model,
      std::span<const models::Example> crops) {
    // A model that only this still holds has been replaced by one that knows more.
    loaded_.remove_if([](const Loaded& entry) { return entry.model.use_count() == 1; });
    auto found = std::ranges::find(loaded_, model, &Loaded::model);
    if (found == loaded_.end())
      found = loaded_.insert(found, {model, model->load({&only_queue_, 1})});
    const StageClock::Scope scope(clock_, static_cast<int>(crops.size()));
    models::ExampleBatch all(crops.size());
    std::iota(all.begin(), all.end(), 0);
    return found->classifier->classify(uploader_->upload(crops, all));
  }

 private:
  struct Loaded {
    std::shared_ptr<const models::Recogniser> model;
    std::unique_ptr<models::Classifier> classifier;
  };

  StageClock clock_;
  std::optional<models::BatchUploader> uploader_;  ///< Its memory outlasts the queue's work.
  std::unique_ptr<devices::Queue> queue_;
  devices::Queue* const only_queue_ = queue_.get();  ///< A classifier may keep a span of it.
  std::list<Loaded> loaded_;
};

ClassifierBatcher::ClassifierBatcher(DevicePool& devices, std::optional<devices::DeviceId> pin,
                                     Observers observers)
    : devices_(devices), pin_(pin), observers_(observers) {}

ClassifierBatcher::~ClassifierBatcher() {
  const std::scoped_lock lock(mutex_);
  waiting_.clear();
}

void ClassifierBatcher::submit(std::span<const std::shared_ptr<ClassifierRequest>> requests) {
  const std::scoped_lock lock(mutex_);
  waiting_.insert(waiting_.end(), requests.begin(), requests.end());
  thread_.enqueue([this] {
    for (Requests batch = next_batch(); !batch.empty(); batch = next_batch()) resolve(batch);
  });
}

/// The oldest request, and those for the same model.
ClassifierBatcher::Requests ClassifierBatcher::next_batch() {
  constexpr std::size_t kMostCrops = 64;
  const std::scoped_lock lock(mutex_);
  Requests batch;
  waiting_.remove_if([&](const std::shared_ptr<ClassifierRequest>& request) {
    const bool fits =
        batch.empty() || (batch.size() < kMostCrops && request->model() == batch[0]->model());
    if (fits) batch.push_back(request);
    return fits;
  });
  return batch;
}

void ClassifierBatcher::resolve(const Requests& batch) {
  std::vector<models::Classification> results;
  try {
    results = classify(batch);
  } catch (...) {
    for (const auto& request : batch) request->resolve(std::nullopt, std::current_exception());
  }
  for (std::size_t i = 0; i < results.size(); ++i)
    batch[i]->resolve(std::move(results[i]), nullptr);
}

std::vector<models::Classification> ClassifierBatcher::classify(const Requests& batch) {
  std::vector<models::Example> crops;
  for (const auto& request : batch) crops.push_back(*request->crop());
  if (usable_.empty()) usable_ = devices_.require_working();  // One may only have lacked memory.
  while (true) {
    const LogicalDevice& device = recognition_device(usable_, pin_);
    try {
      if (!classifier_) classifier_ = std::make_unique<DeviceClassifier>(device, observers_);
      return classifier_->classify(batch.front()->model(), crops);
    } catch (const DeviceError& error) {
      classifier_.reset();
      devices_.retire_broken();
      const DeviceList working = devices_.working();
      std::erase_if(usable_, [&](const LogicalDevice* other) {
        return other == &device || !contains(working, other);
      });
      if (usable_.empty()) throw;
      log::warning("recognition is moving on to the remaining devices, after: {}", error.what());
    }
  }
}

}  // namespace pulvinar::stream
