#include "models/avc/fitness.h"

#include <algorithm>
#include <utility>

#include "core/error.h"
#include "kernels/cpu/parallel.h"
#include "models/recognition/random.h"

namespace pulvinar::models::avc {
namespace {

using kernels::kDescriptorLength;

constexpr int kFolds = 2;

/// The SVM's time grows with the square of the classes.
constexpr std::size_t kMostScoredClasses = 24;

using ClassMembers = std::vector<const Example*>;

std::vector<ClassMembers> sample_classes(const Examples& examples, int pictures, Random random) {
  std::vector<ClassMembers> classes(examples.classes.size());
  for (const Example& example : examples.each) classes[example.label].push_back(&example);
  std::erase_if(classes, [](const ClassMembers& members) { return members.size() < kFolds; });
  if (classes.size() < 2) {
    throw UsageError(
        "a search needs two classes with two training pictures each; add some, or give --program");
  }
  random.shuffle(classes);
  classes.resize(std::min(classes.size(), kMostScoredClasses));
  const std::size_t each = std::max<std::size_t>(kFolds, pictures / classes.size());
  for (ClassMembers& members : classes) {
    random.shuffle(members);
    members.resize(std::min(members.size(), each));
  }
  return classes;
}

/// The chance that a picture of the class scores higher for it than another does. A tie is half.
double area_under_curve(std::span<const Classification> classifications,
                        std::span<const int> labels, int label) {
  std::vector<float> own;
  std::vector<float> others;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    (labels[i] == label ? own : others).push_back(classifications[i].scores[label]);
  }
  std::ranges::sort(others);
  double wins = 0;
  for (const float score : own) {
    const auto ties = std::equal_range(others.begin(), others.end(), score);
    wins += static_cast<double>((ties.first - others.begin()) + (ties.second - others.begin())) / 2;
  }
  return wins / static_cast<double>(own.size() * others.size());
}

}  // namespace

Fitness::Fitness(const Examples& examples, Geometry geometry, int pictures, std::uint64_t seed,
                 Queues queues)
    : geometry_(geometry), cortex_(queues, geometry.size(), geometry.cells) {
  ClassMembers sample;
  for (const ClassMembers& members : sample_classes(examples, pictures, Random(seed))) {
    sample.insert(sample.end(), members.begin(), members.end());
    labels_.resize(sample.size(), classes_++);
  }
  devices::Queue& queue = *queues.front();
  pictures_ = {queue.device().memory(), geometry.size(), 3 * static_cast<int>(sample.size())};
  for (int plane = 0; const Example* example : sample) {
    queue.copy(pictures_[plane].data, example->pixels.data(), 3 * geometry.size().area());
    plane += 3;
  }
  queue.finish();
}

std::vector<float> Fitness::of(std::span<const Program> programs) {
  std::vector<std::vector<float>> features(programs.size());
  for (std::size_t i = 0; i < programs.size(); ++i) {
    if (!fits_in_memory(programs[i], geometry_.size())) continue;
    features[i].resize(labels_.size() * kDescriptorLength);
    cortex_.load(programs[i]);
    cortex_.describe({pictures_.view(), 3}, features[i]);
  }
  std::vector<float> fitness(programs.size());
  constexpr std::ptrdiff_t kWorthATask = 1 << 20;
  kernels::cpu::for_each_index(static_cast<int>(programs.size()), kWorthATask, [&](int i) {
    compress(features[i]);
    if (!features[i].empty()) fitness[i] = cross_validate(features[i]);
  });
  return fitness;
}

float Fitness::cross_validate(std::span<const float> features) const {
  double total = 0;
  for (int fold = 0; fold < kFolds; ++fold) {
    FeatureVectors seen{kDescriptorLength, {}, {}};
    FeatureVectors unseen = seen;
    for (int i = 0; i < std::ssize(labels_); ++i) {
      FeatureVectors& part = i % kFolds == fold ? unseen : seen;
      const auto own = features.subspan(i * std::size_t{kDescriptorLength}, kDescriptorLength);
      part.values.insert(part.values.end(), own.begin(), own.end());
      part.labels.push_back(labels_[i]);
    }
    const std::vector<Classification> classifications =
        LinearSvm::train(std::move(seen), classes_, {.cost = kSvmCost, .calibrated = false})
            .classify(unseen.values);
    for (int label = 0; label < classes_; ++label) {
      total += area_under_curve(classifications, unseen.labels, label);
    }
  }
  return static_cast<float>(total / (kFolds * classes_));
}

}  // namespace pulvinar::models::avc
