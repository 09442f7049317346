#pragma once

#include <cstdint>
#include <future>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "media/frame.h"
#include "models/labels/label_vote.h"
#include "models/labels/updatable_recogniser.h"
#include "models/regions/region.h"
#include "stream/labels/snipper.h"
#include "stream/placement/rig.h"

namespace pulvinar::stream {

/// Names one stream's regions. It takes a look at each now and then, and counts the classification
/// a few frames later, so that the stream goes on meanwhile. Both depend on the frames' times
/// alone.
class Labeller {
 public:
  enum class Pace {
    exact,  ///< Waits for a classification that is due, so that every run gives the same labels.
    live,   ///< Goes on without it, and takes no other look at that region until it has come.
  };

  Labeller(Rig& rig, std::shared_ptr<const models::UpdatableRecogniser> recogniser, Pace pace,
           std::optional<int> stream = {});

  /// Gives the frame's `regions` their labels. Frames must come in order. The latest may come
  /// again, as after a DeviceError. It waits for devices, so it is not for the graph's workers.
  void label(const media::Frame& frame, Ratio pixel_aspect, bool cut,
             std::span<models::Region> regions);

 private:
  struct Track {
    explicit Track(bool wary) : vote(wary) {}

    models::LabelVote vote;
    double seen = 0;
    std::optional<double> looked;
    std::future<models::Classification>
        classification;             ///< Of the latest look, until it is counted...
    double classification_due = 0;  ///< ...at this time.
    std::vector<std::shared_ptr<const models::Example>> views;
  };

  /// What makes crops on one unit.
  struct Cutter {
    Snipper snipper;
    StageClock clock;
  };

  bool follow_model();
  void count_classifications(double time);
  void take_looks(const media::Frame& frame, Ratio pixel_aspect,
                  std::span<const models::Region> regions, double classification_due);
  std::vector<models::Example> crop(const media::Frame& frame, std::span<const Rect> windows);

  Rig& rig_;
  std::shared_ptr<const models::UpdatableRecogniser> recogniser_;
  Pace pace_;
  std::optional<int> stream_;

  std::shared_ptr<const models::Recogniser> model_;
  std::optional<double> fresh_start_;  ///< The time of the latest cut, or change of the model.
  std::map<std::int64_t, Track> tracks_;
  std::map<const Unit*, Cutter> cutters_;
};

}  // namespace pulvinar::stream
