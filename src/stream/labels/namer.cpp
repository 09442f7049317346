#include "stream/labels/namer.h"

#include <algorithm>
#include <utility>

#include "core/error.h"
#include "core/log.h"
#include "stream/placement/rig.h"

namespace pulvinar::stream {
namespace {

constexpr std::size_t kMostCropsInBatch = 64;

}  // namespace

Namer::Namer(Rig& rig, Observers observers)
    : rig_(rig),
      observers_(observers),
      thread_([this](const std::stop_token& stop) { work(stop); }) {}

std::vector<std::future<models::Classification>> Namer::submit(
    const std::shared_ptr<const models::Recogniser>& model,
    std::span<const models::Example> crops) {
  std::vector<std::future<models::Classification>> classifications;
  const std::scoped_lock lock(mutex_);
  for (const models::Example& crop : crops) {
    classifications.push_back(orders_.emplace_back(Order{model, crop}).classification.get_future());
  }
  ordered_.notify_one();
  return classifications;
}

void Namer::work(const std::stop_token& stop) {
  while (true) {
    std::vector<Order> batch = next_batch(stop);
    if (batch.empty()) return;
    std::vector<models::Classification> classifications;
    try {
      classifications = classify(batch);
    } catch (...) {
      for (Order& order : batch) order.classification.set_exception(std::current_exception());
    }
    for (std::size_t index = 0; index < classifications.size(); ++index) {
      batch[index].classification.set_value(std::move(classifications[index]));
    }
  }
}

/// The oldest order, and those for the same model. None once it is stopped.
std::vector<Namer::Order> Namer::next_batch(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  ordered_.wait(lock, stop, [&] { return !orders_.empty(); });
  std::vector<Order> batch;
  if (stop.stop_requested()) return batch;
  const models::Recogniser* const model = orders_.front().model.get();
  for (auto order = orders_.begin(); order != orders_.end() && batch.size() < kMostCropsInBatch;) {
    if (order->model.get() == model) {
      batch.push_back(std::move(*order));
      order = orders_.erase(order);
    } else {
      ++order;
    }
  }
  return batch;
}

std::vector<models::Classification> Namer::classify(const std::vector<Order>& batch) {
  std::vector<models::Example> crops(batch.size());
  std::ranges::transform(batch, crops.begin(), &Order::crop);
  if (usable_.empty()) usable_ = rig_.working_units();  // One may only have run out of memory.
  if (usable_.empty()) throw DeviceError("every device has failed; see 'pulvinar devices'");
  while (true) {
    const Unit& unit = recognition_unit(usable_, rig_.needs().recognition_device);
    try {
      if (!booth_) booth_ = std::make_unique<Booth>(unit, observers_);
      return booth_->classify(batch.front().model, crops);
    } catch (const DeviceError& error) {
      booth_.reset();
      rig_.retire_broken_units();
      const Units working = rig_.working_units();
      std::erase_if(usable_, [&](const Unit* other) {
        return other == &unit || std::ranges::find(working, other) == working.end();
      });
      if (usable_.empty()) throw;
      log::warning("recognition is moving on to the remaining devices, after: {}", error.what());
    }
  }
}

}  // namespace pulvinar::stream
