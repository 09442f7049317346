#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "models/labels/label_vote.h"
#include "models/regions/region.h"
#include "stream/stages/classifier_batcher.h"

namespace pulvinar::stream {

/// Whether its class may be given as a label.
bool is_sure(const models::Classification& result);

/// One region's label. The region is classified now and then, and each result is counted a few
/// frames later, so that the stream goes on meanwhile. Both depend on the frames' times alone.
class LabelTrack {
 public:
  /// A `wary` one takes no label from a single result.
  explicit LabelTrack(bool wary) : vote_(wary) {}

  /// Counts the pending result if it is due at `time`. Returns its request if that is not ready.
  ClassifierRequest* count_due(double time);

  /// Returns a request, whose crop is yet to be made, if the region should be classified at `time`.
  /// With `at_once`, its result is due in the same frame.
  std::shared_ptr<ClassifierRequest> request(const std::shared_ptr<const models::Recogniser>& model,
                                             double time, bool at_once);

  /// Gives `region` the label so far.
  void label(models::Region& region, double time);

  /// Forgets what an earlier model has said.
  void restart();

  [[nodiscard]] bool is_lost(double time) const;

 private:
  models::LabelVote vote_;
  double seen_ = 0;
  std::optional<double> requested_;
  std::shared_ptr<ClassifierRequest> pending_;  ///< Until it is counted...
  double due_ = 0;                              ///< ...at this time.
  std::vector<std::shared_ptr<const models::Example>> views_;
};

}  // namespace pulvinar::stream
