#include "models/labels/label_vote.h"

#include <algorithm>

namespace pulvinar::models {
namespace {

// With these, a label survives two contrary classifications in a row, and changes at the third.
constexpr float kVoteDecay = 0.7F;
constexpr float kShareToWin = 0.6F;
constexpr float kShareToStay = 0.4F;

constexpr float kForgottenVotes = 0.01F;
constexpr int kVotesToSettle = 3;

}  // namespace

LabelVote::LabelVote(bool wary) : no_label_votes_(wary ? 1 : 0) {}

void LabelVote::add(const std::string& name, float confidence) {
  for (auto& [other, tally] : tallies_) {
    tally = {tally.votes * kVoteDecay, tally.confidence * kVoteDecay};
  }
  std::erase_if(tallies_, [](const auto& entry) { return entry.second.votes < kForgottenVotes; });
  no_label_votes_ *= kVoteDecay;
  votes_ = votes_ * kVoteDecay + 1;
  Tally& tally = tallies_[name];
  tally = {tally.votes + 1, tally.confidence + confidence};

  const auto share_of = [&](const std::string& which) {
    return tallies_[which].votes / (votes_ + no_label_votes_);
  };
  if (share_of(name) >= kShareToWin) label_ = name;
  if (share_of(label_) < kShareToStay) label_.clear();
  agreed_ = name == label_;
  classifications_ = std::min(classifications_ + 1, kVotesToSettle);
}

float LabelVote::confidence() const {
  return label_.empty() ? 0 : std::clamp(tallies_.at(label_).confidence / votes_, 0.0F, 1.0F);
}

bool LabelVote::is_settled() const {
  return agreed_ && classifications_ == kVotesToSettle;
}

}  // namespace pulvinar::models
