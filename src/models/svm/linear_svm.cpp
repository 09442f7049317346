#include "models/svm/linear_svm.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "kernels/cpu/parallel.h"
#include "kernels/products/dot_products.h"
#include "models/svm/distances.h"

namespace pulvinar::models {

void LinearSvm::prepare() {
  const std::size_t pairs = classes_.size() * (classes_.size() - 1) / 2;
  std::size_t exemplar_values = 0;
  for (const Class& members : classes_) exemplar_values += members.exemplars.size();
  normals_.clear();
  if (pairs * length() > exemplar_values) return;

  normals_.resize(pairs * length());
  const auto add = [this](const Class& members, int other, float sign, float* normal) {
    const float* exemplar = members.exemplars.data();
    const int count = length();
    for (const float weight : members.weights[other]) {
      if (weight != 0) {
        for (int i = 0; i < count; ++i) normal[i] += sign * weight * exemplar[i];
      }
      exemplar += count;
    }
  };
  float* normal = normals_.data();
  for (int a = 0; a < classes(); ++a) {
    for (int b = 0; b < a; ++b, normal += length()) {
      add(classes_[a], b, 1, normal);
      add(classes_[b], a, -1, normal);
    }
  }
}

void LinearSvm::for_each_margins(
    std::span<const float> vectors,
    const std::function<void(int, std::span<const float>)>& use) const {
  const std::size_t count = classes_.size();
  std::vector<const float*> basis = rows_of(normals_, length());
  std::vector<std::size_t> starts;
  if (normals_.empty()) {
    for (const Class& members : classes_) {
      starts.push_back(basis.size());
      for (const float* row : rows_of(members.exemplars, length())) basis.push_back(row);
    }
  }

  const auto fill = [&](const float* products, std::span<float> margins) {
    const auto part = [&](std::size_t own, std::size_t other) {
      const std::vector<float>& weights = classes_[own].weights[other];
      return std::inner_product(weights.begin(), weights.end(), products + starts[own], 0.0F);
    };
    for (std::size_t a = 0, pair = 0; a < count; ++a) {
      for (std::size_t b = 0; b < a; ++b, ++pair) {
        const float margin = (normals_.empty() ? part(a, b) - part(b, a) : products[pair]) +
                             classes_[a].biases[b] - classes_[b].biases[a];
        margins[a * count + b] = margin;
        margins[b * count + a] = -margin;
      }
    }
  };

  constexpr std::size_t kAtOnce = 96;
  const std::vector<const float*> rows = rows_of(vectors, length());
  std::vector<float> products(std::min(kAtOnce, rows.size()) * basis.size());
  for (std::size_t first = 0; first < rows.size(); first += kAtOnce) {
    const auto some = std::span(rows).subspan(first, std::min(kAtOnce, rows.size() - first));
    kernels::dot_products(some, basis, length(), products.data());
    const auto work_each = static_cast<std::ptrdiff_t>(basis.size() * count);
    kernels::cpu::for_each_range(static_cast<int>(some.size()), work_each, [&](int begin, int end) {
      std::vector<float> margins(count * count);
      for (int i = begin; i < end; ++i) {
        fill(&products[i * basis.size()], margins);
        use(static_cast<int>(first) + i, margins);
      }
    });
  }
}

Classification LinearSvm::winner_of(std::span<const float> margins) const {
  Classification classification;
  classification.scores.assign(classes(), std::numeric_limits<float>::max());
  for (int a = 0; a < classes(); ++a) {
    for (int b = 0; b < classes(); ++b) {
      if (a != b)
        classification.scores[a] = std::min(classification.scores[a], margins[a * classes() + b]);
    }
  }
  classification.label = static_cast<int>(std::ranges::max_element(classification.scores) -
                                          classification.scores.begin());
  return classification;
}

/// Each margin gives the odds of another class against the winner, and those odds add up.
float LinearSvm::confidence_of(std::span<const float> margins_of_winner, int winner,
                               float sharpness) {
  double odds_against = 0;
  for (int other = 0; other < std::ssize(margins_of_winner); ++other) {
    if (other != winner) odds_against += std::exp(-sharpness * margins_of_winner[other]);
  }
  return static_cast<float>(1 / (1 + odds_against));
}

std::vector<Classification> LinearSvm::classify(std::span<const float> vectors) const {
  std::vector<float> scored(vectors.begin(), vectors.end());
  z_scores_.apply(scored);
  whitening_.apply(scored);
  const std::vector<const float*> rows = rows_of(scored, length());
  std::vector<Classification> classifications(rows.size());
  for_each_margins(scored, [&](int index, std::span<const float> margins) {
    Classification classification = winner_of(margins);
    classification.confidence =
        confidence_of(margins.subspan(classification.label * classes(), classes()),
                      classification.label, sharpness_);
    const Class& winner = classes_[classification.label];
    classification.known =
        std::ranges::any_of(rows_of(winner.exemplars, length()), [&](const float* row) {
          return distance_between(rows[index], row, length()) <= winner.reach;
        });
    classifications[index] = std::move(classification);
  });
  return classifications;
}

}  // namespace pulvinar::models
