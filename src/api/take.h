#pragma once

#include <deque>
#include <memory>
#include <optional>

#include "api/importer.h"
#include "api/result_state.h"
#include "api/shared_rig.h"
#include "stream/labels/labeller.h"
#include "stream/outputs/attention.h"
#include "stream/outputs/crew.h"
#include "stream/sources/feed.h"
#include "stream/sources/scaler.h"

namespace pulvinar::api {

/// Frames of one kind that follow from one another, on their way through a rig.
class Take {
 public:
  /// What was found in one frame. Region ids count from 1 in each take.
  struct Findings {
    stream::Analysis analysis;
    Point peak;
    std::vector<models::Region> regions;
    Heat heat;
    std::optional<stream::Crew::Findings> stages;
  };

  /// `placement` is `pathways`, or else the take goes to the unit that is least loaded.
  Take(std::shared_ptr<SharedRig> shared, const options::Settings& settings,
       options::Placement placement, const Surface::Kind& kind, Size analysis,
       const std::shared_ptr<models::UpdatableRecogniser>& recogniser);

  [[nodiscard]] const Surface::Kind& kind() const { return kind_; }
  [[nodiscard]] Size analysis_size() const { return analyser_->size(); }
  [[nodiscard]] stream::Rig& rig() const { return shared_->rig(); }

  /// The frames that keep its analyser busy.
  [[nodiscard]] int depth() const { return 2 * analyser_->capacity() + 1; }

  /// Has read the pixels when it returns. `time` must rise.
  void push(const Surface& surface, Ratio pixel_aspect, double time, int dropped_before);

  /// Waits for the oldest frame. Throws what its analysis threw.
  Findings pop();

 private:
  stream::Site choose_site(const options::Settings& settings, options::Placement placement,
                           Size analysis);

  std::shared_ptr<SharedRig> shared_;
  Surface::Kind kind_;
  std::optional<stream::Balancer::Share> share_;
  std::shared_ptr<stream::Analyser> analyser_;
  const stream::Unit& holder_;
  stream::Scaler scaler_;
  Importer importer_;
  stream::Attention attention_;
  std::optional<stream::Labeller> labeller_;
  std::optional<stream::Crew> crew_;
  std::deque<Ratio> pixel_aspects_;  ///< Of the frames that are pending.
  stream::Feed feed_;
};

}  // namespace pulvinar::api
