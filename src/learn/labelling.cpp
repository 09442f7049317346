#include "learn/labelling.h"

#include <algorithm>
#include <utility>

#include "core/log.h"
#include "models/recognition/batches.h"

namespace pulvinar::learn {
namespace {

/// The more are read at once, the more of one size meet in a batch.
std::size_t pictures_at_once(const models::InputShape& shape) {
  constexpr std::size_t kBytesAtOnce = 128 << 20;
  const std::size_t bytes = static_cast<std::size_t>(shape.side) * shape.side * shape.channels;
  return std::clamp<std::size_t>(kBytesAtOnce / bytes, 16, 2048);
}

std::vector<int> labels_among(const std::vector<std::string>& known,
                              const std::vector<std::string>& names) {
  std::vector<int> labels;
  for (const std::string& name : names) {
    const auto found = std::ranges::find(known, name);
    labels.push_back(found == known.end() ? -1 : static_cast<int>(found - known.begin()));
  }
  return labels;
}

}  // namespace

std::optional<std::vector<Finding>> label_items(const models::Recogniser& recogniser,
                                                const Dataset& dataset, std::span<const int> places,
                                                models::Queues queues,
                                                const ProgressAndStop& control) {
  const std::vector<int> truths = labels_among(recogniser.classes(), dataset.classes);
  const std::unique_ptr<models::Classifier> classifier = recogniser.load(queues);
  models::BatchUploader uploader(*queues.front());
  std::vector<Finding> findings;
  std::int64_t done = 0;
  const auto report = [&] { control.progress("classifying", done, std::ssize(places), ""); };

  report();
  while (findings.size() < places.size()) {
    const std::span<const int> rest = places.subspan(findings.size());
    const auto some = rest.first(std::min(rest.size(), pictures_at_once(recogniser.input())));
    std::vector<models::Example> examples;
    std::vector<std::size_t> finding_of;
    for (Loaded& loaded : load_items(dataset, some, recogniser.input())) {
      if (loaded.problem.empty()) {
        finding_of.push_back(findings.size());
        examples.push_back(std::move(loaded.example));
      } else {
        log::warning("left out: {}", loaded.problem);
        ++done;
      }
      findings.push_back({places[findings.size()], std::move(loaded.problem)});
    }
    for (const models::ExampleBatch& batch : models::batches_by_size(examples)) {
      if (control.stop.stop_requested()) return std::nullopt;
      const auto classifications = classifier->classify(uploader.upload(examples, batch));
      for (std::size_t i = 0; i < batch.size(); ++i) {
        const models::Classification& classification = classifications[i];
        const int label = examples[batch[i]].label;
        Finding& finding = findings[finding_of[batch[i]]];
        finding.truth = label < 0 ? -1 : truths[label];
        finding.label = classification.label;
        finding.confidence = classification.confidence;
        finding.known = classification.known;
        finding.lead = classification.scores.at(0) - classification.scores.at(1);
      }
      done += std::ssize(batch);
      report();
    }
  }
  return findings;
}

}  // namespace pulvinar::learn
