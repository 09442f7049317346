#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "models/detection/box_filter.h"
#include "models/detection/frame_motion.h"
#include "models/detection/merged_detections.h"

namespace pulvinar::models {

/// What a tracker needs of a frame, whether or not the detector looks at it.
struct TrackerStep {
  double time = 0;
  bool cut = false;
  std::shared_ptr<const FrameMotion> motion = std::make_shared<FrameMotion>();
};

struct TrackedObject {
  std::int64_t id = 0;
  Detection detection;  ///< Its box is inside the picture.
  Point velocity;       ///< Pixels a second.
};

/// A thing that a look would help to follow.
struct TrackUncertainty {
  Box box;
  float doubt = 0;  ///< From 0 to 1.
};

/// Follows objects from look to look, as ByteTrack does (Zhang and others, 2022): confident
/// detections are matched first and start tracks, and weak ones only continue them. Between looks,
/// boxes move with the camera and with the optical flow. Colours tell neighbours apart.
class ObjectTracker {
 public:
  /// `confidence` is the least that starts a track.
  ObjectTracker(Size picture, float confidence) : picture_(picture), confidence_(confidence) {}

  /// For each frame in turn.
  void predict(const TrackerStep& step);

  /// With the looks at the latest frame, if there are any.
  void correct(std::span<const Look> looks);

  /// In the order of their ids, which count from 1.
  [[nodiscard]] std::vector<TrackedObject> objects() const;
  [[nodiscard]] std::vector<TrackUncertainty> doubts() const;

  /// Of every track, widened by its uncertainty, and of the latest look's unmatched detections.
  [[nodiscard]] std::vector<Box> suspected_boxes() const;

 private:
  struct Track {
    BoxFilter filter;
    std::map<int, float> votes{};  ///< The summed confidence in each label.
    float confidence = 0;
    float mean_confidence = 0;
    BandColors colors{};
    float scale = 1;      ///< Of the look that last found it.
    std::int64_t id = 0;  ///< 0 until it is confirmed.
    double born = 0;
    double seen = 0;
    double moved = 0;                ///< When it last did, or came.
    std::optional<double> missed{};  ///< When a look first failed to find it again.
    bool is_hidden = false;          ///< Another track was in front of it then.
    bool rests = false;

    [[nodiscard]] int label() const;
  };

  [[nodiscard]] Box whole() const { return Box::of({0, 0, picture_.width, picture_.height}); }
  [[nodiscard]] float overlap_with_others(const Track& track) const;
  [[nodiscard]] float similarity(const Track& track, const MergedDetection& detection) const;
  [[nodiscard]] bool is_shown(const Track& track) const;
  void follow_flow(Track& track, const FrameMotion& motion, float seconds) const;
  void match(std::vector<Track*>& tracks, std::vector<const MergedDetection*>& detections,
             float least);
  [[nodiscard]] float margin_of(const MergedDetection& detection) const;
  void remember(Track& track, const MergedDetection& detection) const;
  void update(Track& track, const MergedDetection& detection);
  void note_miss(Track& track, std::span<const Look> looks) const;
  void start(const MergedDetection& detection);

  Size picture_;
  float confidence_;
  std::vector<Track> tracks_;
  std::vector<Box> unmatched_;
  std::optional<double> time_;
  std::optional<double> looked_;  ///< When, before the latest frame, in this shot.
  std::int64_t last_id_ = 0;
};

}  // namespace pulvinar::models
