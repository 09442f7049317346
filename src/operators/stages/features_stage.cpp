#include <fmt/format.h>

#include "core/text.h"
#include "operators/pen.h"
#include "operators/stages/stage.h"
#include "operators/tracker.h"

namespace pulvinar::operators {
namespace {

class FeaturesStage final : public Stage {
 public:
  explicit FeaturesStage(const models::Choices& choices)
      : with_descriptors_(choices.is_on("descriptors")),
        tracker_(FeatureSettings(choices), choices.number("reach", 0.001, 2), with_descriptors_) {}

  Yield run(DeviceContext& context, const Shot& shot) override {
    models::Layers layers;
    Pen pen(layers.marks, shot.picture.format, kGreenish);
    std::vector<std::string> items;
    for (const Tracker::Track& track : tracker_.update(context, shot.picture, shot.cut)) {
      const Feature& feature = track.feature;
      pen.ring(feature.place, feature.scale);
      for (std::size_t i = 0; i < track.trail.size(); ++i) {
        pen.line(track.trail[i], i + 1 < track.trail.size() ? track.trail[i + 1] : feature.place);
      }
      const std::string descriptor =
          with_descriptors_
              ? fmt::format(R"(,"descriptor":[{:.4f}])", fmt::join(feature.descriptor, ","))
              : "";
      items.push_back(fmt::format(
          R"({{"id":{},"age":{},"x":{:.2f},"y":{:.2f},"scale":{:.2f},"angle":{:.1f},"strength":{:.2f}{}}})",
          track.id, track.age, feature.place.x, feature.place.y, feature.scale, feature.angle,
          feature.strength, descriptor));
    }
    return {fmt::format("[{}]", joined(items, ",")), std::move(layers)};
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
      {"reach", "X", "0.08",
       "How far a corner may move in a frame, as a share of the longer side"});
  kind.parameters.push_back({"descriptors", "", "", "Write each corner's 128 numbers too"});
  return kind;
}

}  // namespace pulvinar::operators
