#pragma once

#include <map>
#include <string>

namespace pulvinar::models {

/// Smooths one region's label over time. Each classification is a vote, and older votes decay.
class LabelVote {
 public:
  /// With `wary`, a single classification is not enough to set a label.
  explicit LabelVote(bool wary);

  /// `name` is empty if the crop was of no known class.
  void add(const std::string& name, float confidence);

  /// Empty if there is none.
  [[nodiscard]] const std::string& label() const { return label_; }

  /// The mean confidence of the votes, with those for another label counted as 0.
  [[nodiscard]] float confidence() const;

  /// Whether there have been a few votes, and the latest agreed with the label.
  [[nodiscard]] bool is_settled() const;

 private:
  struct Tally {
    float votes = 0;
    float confidence = 0;
  };

  std::map<std::string, Tally> tallies_;
  float votes_ = 0;
  float no_label_votes_;  ///< A vote against any label, which decays like the others.
  int classifications_ = 0;
  bool agreed_ = false;
  std::string label_;
};

}  // namespace pulvinar::models
