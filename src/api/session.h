#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>

#include "api/frame_clock.h"
#include "api/studio.h"
#include "api/take.h"

namespace pulvinar::api {

/// The work of a Processor, whose header describes it: one stream, as a series of takes.
class Session {
 public:
  Session(std::shared_ptr<SharedRig> shared, options::Settings settings, int stream);

  void push(const Frame& frame);
  std::optional<Result> pop();
  void draw(const Result& result, const Frame& frame, const Canvas& canvas);
  void set_view(models::View view, double opacity);
  void reset() { take_.reset(); }
  void discard();

  [[nodiscard]] int pending() const { return static_cast<int>(pending_.size()); }
  [[nodiscard]] int depth() const { return depth_; }
  [[nodiscard]] stream::Rig& rig() const { return shared_->rig(); }
  [[nodiscard]] const std::shared_ptr<models::UpdatableRecogniser>& recogniser() const {
    return recogniser_;
  }

 private:
  struct Pending {
    std::shared_ptr<Take> take;
    double time;
    bool first;  ///< Of its take.
  };

  Take::Findings findings_of(const std::shared_ptr<Take>& take);

  std::shared_ptr<SharedRig> shared_;
  options::Settings settings_;
  options::Placement placement_;
  int stream_;
  std::shared_ptr<models::UpdatableRecogniser> recogniser_;  ///< Null unless regions are named.

  FrameClock clock_;
  std::shared_ptr<Take> take_;  ///< That the next frame may continue.
  std::deque<Pending> pending_;
  int depth_ = 1;
  std::int64_t frames_ = 0;
  std::int64_t last_id_ = 0;
  std::int64_t earlier_ids_ = 0;  ///< Those of the takes before the one that is being popped.
  std::optional<Studio> studio_;
};

}  // namespace pulvinar::api
