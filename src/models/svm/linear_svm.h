#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "models/files/safetensors.h"
#include "models/recognition/recogniser.h"
#include "models/svm/feature_vectors.h"
#include "models/svm/whitening.h"

namespace pulvinar::models {

struct SvmSettings {
  /// LIBSVM's C. A smaller one gives wider margins, and is solved sooner if the classes overlap.
  double cost = 1;

  /// Whether confidences are fitted to examples that are held back from a second, smaller SVM.
  /// Labels and scores do not depend on it, so a search can save that time.
  bool calibrated = true;

  /// Whether a Whitening follows the z-scores.
  bool whitened = false;
};

/// Z-scoring, and a linear SVM for each pair of classes. It never changes, and any thread may use
/// it. It is kept in the dual form, as weights of examples: that is smaller and faster for many
/// classes, and is what lets it learn another class later.
class LinearSvm {
 public:
  /// A progress callback, with the number of solved pairs, on the caller's thread. Returning false
  /// stops the training.
  using ProgressCallback = std::function<bool(std::int64_t done, std::int64_t total)>;

  /// There are at least two classes, and each has a vector.
  static LinearSvm train(FeatureVectors vectors, int classes, const SvmSettings& settings = {});
  static std::optional<LinearSvm> train(FeatureVectors vectors, int classes,
                                        const SvmSettings& settings,
                                        const ProgressCallback& progress);

  /// Throws Error with the cause alone, whatever `file` holds.
  static LinearSvm open(const TensorFile& file, int classes, int length);
  void store(TensorFile& file) const;

  [[nodiscard]] int length() const { return static_cast<int>(z_scores_.mean.size()); }
  [[nodiscard]] int classes() const { return static_cast<int>(classes_.size()); }

  /// A classification for each vector. A class's score is its least margin against any other.
  [[nodiscard]] std::vector<Classification> classify(std::span<const float> vectors) const;

  /// A copy in which `vectors` have joined class `label`. That is a new one if it is `classes()`.
  /// Only that class's pairs are solved, and the z-scores and the whitening stay.
  [[nodiscard]] LinearSvm with_class(int label, std::span<const float> vectors) const;

 private:
  struct Class {
    /// Z-scored: the support vectors, and a sample of the other examples.
    std::vector<float> exemplars;

    /// For each class, this one's part in the margin against it: a weight for each exemplar, and
    /// a bias. The margin of a against b is a's part against b, less b's part against a.
    std::vector<std::vector<float>> weights;
    std::vector<float> biases;

    /// What is further than this from all its exemplars is not known. A root mean square.
    float reach = 0;
  };

  struct Pair {
    int first;
    int second;
  };

  LinearSvm() = default;

  // In svm_training.cpp.
  [[nodiscard]] std::vector<Pair> all_pairs() const;
  bool solve(std::span<const Pair> pairs, const ProgressCallback& progress);
  void whiten();
  bool calibrate(bool whitened, const ProgressCallback& progress);
  void thin_out(Class& members) const;
  void measure_reach(int label);

  /// Computes the members that are derived from `classes_`.
  void prepare();

  /// For each z-scored vector, a matrix of the margin of each class against each.
  void for_each_margins(std::span<const float> vectors,
                        const std::function<void(int, std::span<const float>)>& use) const;

  /// The winner and the scores, without the confidence.
  [[nodiscard]] Classification winner_of(std::span<const float> margins) const;
  static float confidence_of(std::span<const float> margins_of_winner, int winner, float sharpness);

  ZScores z_scores_;
  Whitening whitening_;
  std::vector<Class> classes_;
  float cost_ = 1;
  float sharpness_ = 4;  ///< From a margin to the logarithm of the odds.

  /// The normal of each pair, if there are fewer of those than of exemplars.
  std::vector<float> normals_;
};

}  // namespace pulvinar::models
