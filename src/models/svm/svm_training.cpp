#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "kernels/cpu/parallel.h"
#include "models/svm/distances.h"
#include "models/svm/linear_svm.h"
#include "models/svm/pair_solver.h"

namespace pulvinar::models {
namespace {

/// Each pair or class is worth a task of its own.
constexpr std::ptrdiff_t kHeavyWork = 1 << 20;

/// How many examples stand for a class where all of them would cost too much.
constexpr std::size_t kSampleSize = 64;

/// Whether `index` is among `kSampleSize` that are spread evenly over `count`.
bool is_sampled(std::size_t index, std::size_t count) {
  return index * kSampleSize % count < kSampleSize;
}

bool never_stop(std::int64_t /*done*/, std::int64_t /*total*/) {
  return true;
}

}  // namespace

LinearSvm LinearSvm::train(FeatureVectors vectors, int classes, const SvmSettings& settings) {
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): nothing stops it.
  return *train(std::move(vectors), classes, settings, never_stop);
}

std::optional<LinearSvm> LinearSvm::train(FeatureVectors vectors, int classes,
                                          const SvmSettings& settings,
                                          const ProgressCallback& progress) {
  LinearSvm svm;
  svm.cost_ = static_cast<float>(settings.cost);
  make_finite(vectors.values);
  svm.z_scores_ = ZScores::fit(vectors.values, vectors.length);
  svm.z_scores_.apply(vectors.values);
  svm.classes_.resize(classes);
  for (int index = 0; const float* row : rows_of(vectors.values, vectors.length)) {
    std::vector<float>& exemplars = svm.classes_[vectors.labels[index++]].exemplars;
    exemplars.insert(exemplars.end(), row, row + vectors.length);
  }
  vectors = {};

  const std::int64_t rounds = settings.calibrated ? 2 : 1;
  const auto in_round = [&](std::int64_t round) {
    return [&progress, round, rounds](std::int64_t done, std::int64_t total) {
      return progress(round * total + done, rounds * total);
    };
  };
  if (settings.calibrated && !svm.calibrate(settings.whitened, in_round(0))) return std::nullopt;
  if (settings.whitened) svm.whiten();
  if (!svm.solve(svm.all_pairs(), in_round(rounds - 1))) return std::nullopt;
  kernels::cpu::for_each_index(classes, kHeavyWork, [&](int label) { svm.measure_reach(label); });
  for (Class& members : svm.classes_) svm.thin_out(members);
  svm.prepare();
  return svm;
}

LinearSvm LinearSvm::with_class(int label, std::span<const float> vectors) const {
  LinearSvm svm = *this;
  if (label == classes()) svm.classes_.emplace_back();
  std::vector<float>& exemplars = svm.classes_[label].exemplars;
  exemplars.insert(exemplars.end(), vectors.begin(), vectors.end());
  z_scores_.apply(std::span(exemplars).last(vectors.size()));
  whitening_.apply(std::span(exemplars).last(vectors.size()));

  std::vector<Pair> pairs = svm.all_pairs();
  std::erase_if(pairs, [&](Pair pair) { return pair.first != label && pair.second != label; });
  svm.solve(pairs, never_stop);
  svm.measure_reach(label);
  svm.thin_out(svm.classes_[label]);
  svm.prepare();
  return svm;
}

std::vector<LinearSvm::Pair> LinearSvm::all_pairs() const {
  std::vector<Pair> pairs;
  for (int first = 0; first < classes(); ++first) {
    for (int second = first + 1; second < classes(); ++second) pairs.push_back({first, second});
  }
  return pairs;
}

void LinearSvm::whiten() {
  std::vector<std::span<const float>> vectors(classes_.size());
  std::ranges::transform(classes_, vectors.begin(), &Class::exemplars);
  whitening_ = Whitening::fit(vectors, length());
  for (Class& members : classes_) whitening_.apply(members.exemplars);
}

bool LinearSvm::solve(std::span<const Pair> pairs, const ProgressCallback& progress) {
  std::vector<std::vector<const float*>> rows;
  std::size_t examples = 0;
  for (Class& members : classes_) {
    examples += rows.emplace_back(rows_of(members.exemplars, length())).size();
    members.weights.resize(classes());
    members.weights[rows.size() - 1].assign(rows.back().size(), 0);  // Against itself.
    members.biases.resize(classes());
  }

  // Large pairs go a few at a time, which bounds both the memory and the wait for a stop.
  const std::size_t at_once = examples / classes_.size() > 2 * kSampleSize ? 8 : 128;
  for (std::size_t done = 0; done < pairs.size(); done += at_once) {
    if (!progress(static_cast<std::int64_t>(done), std::ssize(pairs))) return false;
    const auto count = static_cast<int>(std::min(at_once, pairs.size() - done));
    kernels::cpu::for_each_index(count, kHeavyWork, [&](int index) {
      const auto [a, b] = pairs[done + index];
      const PairSolution solution = solve_pair(rows[a], rows[b], length(), cost_);
      const auto middle = solution.weights.begin() + std::ssize(rows[a]);
      classes_[a].weights[b].assign(solution.weights.begin(), middle);
      classes_[b].weights[a].assign(middle, solution.weights.end());
      classes_[a].biases[b] = solution.bias;
      classes_[b].biases[a] = 0;
    });
  }
  return progress(std::ssize(pairs), std::ssize(pairs));
}

/// Fits the sharpness of the confidences on a quarter of the examples, held out from a second SVM.
bool LinearSvm::calibrate(bool whitened, const ProgressCallback& progress) {
  LinearSvm calibration_svm;
  calibration_svm.z_scores_ = z_scores_;
  calibration_svm.cost_ = cost_;
  FeatureVectors unseen{length(), {}, {}};
  for (int label = 0; label < classes(); ++label) {
    std::vector<float>& seen = calibration_svm.classes_.emplace_back().exemplars;
    const std::vector<const float*> rows = rows_of(classes_[label].exemplars, length());
    for (std::size_t index = 0, taken = 0; index < rows.size(); ++index) {
      if (!is_sampled(index, rows.size())) continue;
      const bool held_back = ++taken % 4 == 0;
      std::vector<float>& values = held_back ? unseen.values : seen;
      values.insert(values.end(), rows[index], rows[index] + length());
      if (held_back) unseen.labels.push_back(label);
    }
  }
  constexpr std::size_t kFewestToFit = 8;
  if (unseen.labels.size() < kFewestToFit) return true;
  if (whitened) calibration_svm.whiten();
  calibration_svm.whitening_.apply(unseen.values);
  if (!calibration_svm.solve(all_pairs(), progress)) return false;

  std::vector<int> winners(unseen.labels.size());
  std::vector<std::vector<float>> margins_of_winners(winners.size());
  calibration_svm.for_each_margins(unseen.values, [&](int index, std::span<const float> margins) {
    winners[index] = winner_of(margins).label;
    const auto row = margins.subspan(winners[index] * classes(), classes());
    margins_of_winners[index].assign(row.begin(), row.end());
  });

  // As in Platt's scaling, a few examples that are all right do not make it certain.
  const double doubt = 1.0 / static_cast<double>(winners.size() + 2);
  double least_loss = std::numeric_limits<double>::infinity();
  for (int step = -8; step <= 24; ++step) {
    const float sharpness = std::exp2(static_cast<float>(step) / 4);
    double loss = 0;
    for (std::size_t i = 0; i < winners.size(); ++i) {
      const double confidence = std::clamp<double>(
          confidence_of(margins_of_winners[i], winners[i], sharpness), 1e-4, 1 - 1e-4);
      const double target = winners[i] == unseen.labels[i] ? 1 - doubt : doubt;
      loss -= target * std::log(confidence) + (1 - target) * std::log(1 - confidence);
    }
    if (loss < least_loss) {
      least_loss = loss;
      sharpness_ = sharpness;
    }
  }
  return true;
}

void LinearSvm::thin_out(Class& members) const {
  const std::vector<const float*> rows = rows_of(members.exemplars, length());
  Class kept{{}, std::vector<std::vector<float>>(classes()), members.biases, members.reach};
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const auto supports = [&](const std::vector<float>& weights) { return weights[index] != 0; };
    if (!is_sampled(index, rows.size()) && std::ranges::none_of(members.weights, supports))
      continue;
    kept.exemplars.insert(kept.exemplars.end(), rows[index], rows[index] + length());
    for (int other = 0; other < classes(); ++other) {
      kept.weights[other].push_back(members.weights[other][index]);
    }
  }
  members = std::move(kept);
}

/// A class reaches somewhat further than its examples lie from each other. A few frames of one
/// object hardly differ, so it also reaches most of the way to the nearest other class.
void LinearSvm::measure_reach(int label) {
  constexpr float kBeyondItsOwn = 1.5F;
  constexpr float kTowardsOthers = 0.9F;
  constexpr float kFarOff = 2 * ZScores::kLimit;

  const auto sample_of = [&](const Class& members) {
    std::vector<const float*> sample;
    const std::vector<const float*> rows = rows_of(members.exemplars, length());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (is_sampled(i, rows.size())) sample.push_back(rows[i]);
    }
    return sample;
  };
  const std::vector<const float*> own = sample_of(classes_[label]);
  std::vector<float> gaps;
  std::vector<float> centre(length());
  for (const float* row : own) {
    float gap = own.size() > 1 ? kFarOff : 0;
    for (const float* other : own) {
      if (other != row) gap = std::min(gap, distance_between(row, other, length()));
    }
    gaps.push_back(gap);
    for (int i = 0; i < length(); ++i) centre[i] += row[i] / static_cast<float>(own.size());
  }
  std::ranges::sort(gaps);

  float to_others = kFarOff;
  for (const Class& others : classes_) {
    if (&others == &classes_[label]) continue;
    for (const float* row : sample_of(others)) {
      to_others = std::min(to_others, distance_between(centre.data(), row, length()));
    }
  }
  classes_[label].reach =
      std::max(kBeyondItsOwn * gaps[gaps.size() * 9 / 10], kTowardsOthers * to_others);
}

}  // namespace pulvinar::models
