#include "stream/stages/label_track.h"

namespace pulvinar::stream {
namespace {

// Each is a little short of a round number, which the frames of most rates would fall on.
constexpr double kSecondsToResult = 0.099;
constexpr double kSecondsBetweenRequests = 0.199;
constexpr double kSecondsBetweenSettledRequests = 0.499;

constexpr double kSecondsToKeepLostTrack = 2;  // By then its id cannot come back.
constexpr std::size_t kViewsKept = 6;

}  // namespace

// A crop may well show none of the classes, so one must be likelier than all the others together.
bool is_sure(const models::Classification& result) {
  return result.known && result.confidence >= 0.5F;
}

ClassifierRequest* LabelTrack::count_due(double time) {
  if (!pending_ || time < due_) return nullptr;
  const std::optional<models::Classification> result = pending_->result();
  if (!result) return pending_.get();
  vote_.add(is_sure(*result) ? pending_->model()->classes().at(result->label) : "",
            result->confidence);
  pending_.reset();
  return nullptr;
}

std::shared_ptr<ClassifierRequest> LabelTrack::request(
    const std::shared_ptr<const models::Recogniser>& model, double time, bool at_once) {
  const double pause =
      vote_.is_settled() ? kSecondsBetweenSettledRequests : kSecondsBetweenRequests;
  if (pending_ || (requested_ && time - *requested_ < pause)) return nullptr;
  pending_ = std::make_shared<ClassifierRequest>(model);
  requested_ = time;
  due_ = at_once ? time : time + kSecondsToResult;
  if (views_.size() == kViewsKept) views_.erase(views_.begin());
  views_.push_back(pending_->crop());
  return pending_;
}

void LabelTrack::label(models::Region& region, double time) {
  seen_ = time;
  region.label = vote_.label();
  region.confidence = vote_.confidence();
  region.views = views_;
}

void LabelTrack::restart() {
  vote_ = models::LabelVote(false);
  requested_.reset();
  pending_.reset();
}

bool LabelTrack::is_lost(double time) const {
  return time - seen_ > kSecondsToKeepLostTrack;
}

}  // namespace pulvinar::stream
