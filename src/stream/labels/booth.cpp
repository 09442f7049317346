#include "stream/labels/booth.h"

#include <algorithm>
#include <numeric>

namespace pulvinar::stream {

Booth::Booth(const Unit& unit, Observers observers)
    : clock_(observers, "recognition", unit.label), queue_(unit.device->make_queue()) {
  uploader_.emplace(*queue_);
}

models::Classifier& Booth::classifier_of(const std::shared_ptr<const models::Recogniser>& model) {
  // A model that only this still holds has been replaced by one that knows more.
  loaded_.remove_if([](const Loaded& entry) { return entry.model.use_count() == 1; });
  const auto found = std::ranges::find(loaded_, model, &Loaded::model);
  if (found != loaded_.end()) return *found->classifier;
  return *loaded_.emplace_back(Loaded{model, model->load({&only_queue_, 1})}).classifier;
}

std::vector<models::Classification> Booth::classify(
    const std::shared_ptr<const models::Recogniser>& model,
    std::span<const models::Example> crops) {
  models::Classifier& classifier = classifier_of(model);
  const StageClock::Scope scope(clock_, static_cast<int>(crops.size()));
  models::ExampleBatch all(crops.size());
  std::iota(all.begin(), all.end(), 0);
  return classifier.classify(uploader_->upload(crops, all));
}

}  // namespace pulvinar::stream
