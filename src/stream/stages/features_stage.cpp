// Two stages: corners are found and matched with one frame of history, so segments of a file do
// that at the same time. Their ids last longer, and are given once the frames are back in order.

#include "operators/pen.h"
#include "operators/tracker.h"
#include "stream/stages/operator.h"

namespace pulvinar::stream {
namespace {

using operators::Tracker;
using TrackSlot = Slot<std::vector<Tracker::Track>>;

void write_track(JsonWriter& json, const Tracker::Track& track,
                 const operators::MatchedCorners& found) {
  using kernels::features::kDescriptorLength;
  const Feature feature = operators::to_feature(found.corners[track.slot]);
  json.member("id", track.id).member("age", track.age);
  json.member("x", Fixed{feature.place.x, 2}).member("y", Fixed{feature.place.y, 2});
  json.member("scale", Fixed{feature.scale, 2}).member("angle", Fixed{feature.angle, 1});
  json.member("strength", Fixed{feature.strength, 2});
  if (found.descriptors.empty()) return;
  json.key("descriptor").begin_array();
  const auto first = std::ptrdiff_t{track.slot} * kDescriptorLength;
  for (int i = 0; i < kDescriptorLength; ++i) json.value(Fixed{found.descriptors[first + i], 4});
  json.end_array();
}

void draw_track(operators::Pen& pen, const Tracker::Track& track,
                const operators::MatchedCorners& found) {
  pen.ring(track.place, found.corners[track.slot].scale);
  const std::span<const Point> trail = track.trail();
  for (std::size_t i = 0; i < trail.size(); ++i) {
    pen.line(trail[i], i + 1 < trail.size() ? trail[i + 1] : track.place);
  }
}

StageDescriptor matching_stage(const OperatorSetup& setup, const operators::TrackSettings& settings,
                               Slot<operators::MatchedCorners> corners) {
  const auto match = [=, picture = setup.picture](operators::DeviceContext& context, Batch& batch) {
    const auto histories = batch.states<operators::CornerHistory>();
    const auto pending = enqueue_matches(context, batch.pictures(picture), histories, settings);
    batch.then([corners, &batch, pending] {
      for (int index = 0; index < batch.size(); ++index) batch[index].set(corners, pending(index));
    });
  };
  StageDescriptor stage = operator_stage(setup, {corners}, match);
  stage.past = 1;
  stage.make_state = empty_state<operators::CornerHistory>;
  stage.output_bytes = [settings](const StreamFormat& /*format*/) {
    return settings.features.count *
           (settings.descriptors ? sizeof(Feature) : sizeof(operators::Corner));
  };
  return stage;
}

StageDescriptor tracking_stage(const OperatorSetup& setup, Slot<operators::MatchedCorners> corners,
                               TrackSlot tracks) {
  const auto follow = [=, has_cuts = setup.has_cuts](FrameContext& frame, Tracker& tracker) {
    frame.set(tracks, tracker.update(frame.get(corners), has_cuts && frame.get(kCut)));
  };
  return {.name = setup.key + " ids",
          .reads = setup.has_cuts ? Slots{corners, kCut} : Slots{corners},
          .writes = {tracks},
          .ordered = true,
          .loads_host = true,
          .make_state = empty_state<Tracker>,
          .make = frame_function<Tracker>(follow)};
}

Operator build_features(const OperatorSetup& setup) {
  const operators::TrackSettings settings{operators::FeatureSettings(setup.values),
                                          setup.values.number("reach"),
                                          setup.values.flag("descriptors")};
  const Slot<operators::MatchedCorners> corners{"corners", setup.position};
  const TrackSlot tracks{"corner tracks", setup.position};

  const auto report = [=](const FrameContext& frame, JsonWriter& json) {
    const operators::MatchedCorners& found = frame.get(corners);
    json.objects(frame.get(tracks), [&](const auto& track) { write_track(json, track, found); });
  };
  const auto draw = [=](const Batch& batch, int index, const PictureFormat& format,
                        models::Layers& layers) {
    operators::Pen pen(layers.marks, format, operators::kGreenish);
    const operators::MatchedCorners& found = batch[index].get(corners);
    for (const Tracker::Track& track : batch[index].get(tracks)) draw_track(pen, track, found);
  };
  return {
      .stages = {matching_stage(setup, settings, corners), tracking_stage(setup, corners, tracks)},
      .reported = {corners, tracks},
      .report = report,
      .drawn = {corners, tracks},
      .draw = draw};
}

}  // namespace

OperatorKind features_kind() {
  OperatorKind kind{
      .name = "features",
      .summary = "Find and describe corners, match them, and track them through a video",
      .parameters = {operators::kFeatureParameters.begin(), operators::kFeatureParameters.end()},
      .build = build_features,
      .examples = {{"Tracks, drawn and as data",
                    "pulvinar features clip.mp4 -o tracks.mp4 --meta tracks.jsonl"}}};
  kind.parameters.push_back(
      Parameter::number("reach", {0.001, 2}, "0.08",
                        "How far a corner may move in a frame, as a share of the longer side"));
  kind.parameters.push_back(Parameter::flag("descriptors", "Write each corner's 128 numbers too"));
  return kind;
}

}  // namespace pulvinar::stream
