#include "core/json.h"
#include "operators/pen.h"
#include "operators/stages/stage.h"
#include "operators/tracker.h"

namespace pulvinar::operators {
namespace {

class FeaturesStage final : public Stage {
 public:
  explicit FeaturesStage(const ParameterValues& values)
      : with_descriptors_(values.flag("descriptors")),
        tracker_(FeatureSettings(values), values.number("reach"), with_descriptors_) {}

  Yield run(DeviceContext& context, const Shot& shot) override {
    models::Layers layers;
    Pen pen(layers.marks, shot.picture.format, kGreenish);
    std::string text;
    JsonWriter json(text);
    json.objects(
        tracker_.update(context, shot.picture, shot.cut), [&](const Tracker::Track& track) {
          const Feature& feature = track.feature;
          pen.ring(feature.place, feature.scale);
          for (std::size_t i = 0; i < track.trail.size(); ++i) {
            pen.line(track.trail[i],
                     i + 1 < track.trail.size() ? track.trail[i + 1] : feature.place);
          }
          json.member("id", track.id).member("age", track.age);
          json.member("x", Fixed{feature.place.x, 2}).member("y", Fixed{feature.place.y, 2});
          json.member("scale", Fixed{feature.scale, 2}).member("angle", Fixed{feature.angle, 1});
          json.member("strength", Fixed{feature.strength, 2});
          if (!with_descriptors_) return;
          json.key("descriptor").begin_array();
          for (const float element : feature.descriptor) json.value(Fixed{element, 4});
          json.end_array();
        });
    return {std::move(text), std::move(layers)};
  }

 private:
  bool with_descriptors_;
  Tracker tracker_;
};

}  // namespace

StageKind features_stage() {
  StageKind kind{.name = "features",
                 .summary = "Find and describe corners, match them, and track them through a video",
                 .parameters = {kFeatureParameters.begin(), kFeatureParameters.end()},
                 .make = make_stage<FeaturesStage>,
                 .examples = {{"Tracks, drawn and as data",
                               "pulvinar features clip.mp4 -o tracks.mp4 --meta tracks.jsonl"}}};
  kind.parameters.push_back(
      Parameter::number("reach", {0.001, 2}, "0.08",
                        "How far a corner may move in a frame, as a share of the longer side"));
  kind.parameters.push_back(Parameter::flag("descriptors", "Write each corner's 128 numbers too"));
  return kind;
}

}  // namespace pulvinar::operators
