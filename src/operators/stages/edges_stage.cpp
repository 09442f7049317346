#include "core/json.h"
#include "operators/edges.h"
#include "operators/pen.h"
#include "operators/stages/stage.h"

namespace pulvinar::operators {
namespace {

class EdgesStage final : public Stage {
 public:
  explicit EdgesStage(const ParameterValues& values)
      : settings_(values), on_black_(values.choice("on") == 1) {}

  Yield run(DeviceContext& context, const Shot& shot) override {
    const Edges edges = find_edges(context, {&shot.picture, 1}, settings_);
    const auto ink = models::to_ink(on_black_ ? models::kWhite : kSkyBlue, 1, shot.picture.format);
    std::string text;
    JsonWriter(text)
        .begin_object()
        .member("pixels", context.download(edges.counts)[0])
        .end_object();
    return {std::move(text), {.on_black = on_black_, .masks = {{edges.masks, ink}}}};
  }

 private:
  EdgeSettings settings_;
  bool on_black_;
};

}  // namespace

StageKind edges_stage() {
  StageKind kind{.name = "edges",
                 .summary = "Find edges, by Canny's method",
                 .parameters = {kEdgeParameters.begin(), kEdgeParameters.end()},
                 .make = make_stage<EdgesStage>,
                 .examples = {{"White on black", "pulvinar edges photo.jpg -o edges.png"},
                              {"The stronger edges of a video, over its picture",
                               "pulvinar edges clip.mp4 --low 80 --high 200 --on picture"}},
                 .in_command = {{"on", "black"}}};
  kind.parameters.push_back(
      Parameter::choice("on", "picture|black", "picture", "What the edges are drawn on"));
  return kind;
}

}  // namespace pulvinar::operators
