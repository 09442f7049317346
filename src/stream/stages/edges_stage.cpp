#include "operators/edges.h"
#include "operators/pen.h"
#include "stream/stages/operator.h"

namespace pulvinar::stream {
namespace {

Operator build_edges(const OperatorSetup& setup) {
  const operators::EdgeSettings settings(setup.values);
  const bool on_black = setup.values.choice("on") == 1;
  const PlaneSlot<std::uint8_t> mask{"edge mask", setup.position};
  const Slot<int> count{"edge pixels", setup.position};

  const auto find = [=, picture = setup.picture](operators::DeviceContext& context, Batch& batch) {
    const operators::Edges edges = find_edges(context, batch.pictures(picture), settings);
    batch.set_planes(mask, edges.masks);
    batch.then([count, &batch, counts = context.fetch(edges.counts)] {
      for (int index = 0; index < batch.size(); ++index)
        batch[index].set(count, counts.data()[index]);
    });
  };
  const auto report = [=](const FrameContext& frame, JsonWriter& json) {
    json.begin_object().member("pixels", frame.get(count)).end_object();
  };
  const auto draw = [=](const Batch& batch, int index, const PictureFormat& format,
                        models::Layers& layers) {
    const models::Rgb color = on_black ? models::kWhite : operators::kSkyBlue;
    layers.on_black |= on_black;
    layers.masks.push_back({batch.pixels(index, mask), models::to_ink(color, 1, format)});
  };
  StageDescriptor stage = operator_stage(setup, {mask, count}, find);
  stage.output_bytes = [](const StreamFormat& format) { return format.picture.size.area(); };
  return {.stages = {std::move(stage)},
          .reported = {count},
          .report = report,
          .drawn = {mask},
          .draw = draw};
}

}  // namespace

OperatorKind edges_kind() {
  OperatorKind kind{
      .name = "edges",
      .summary = "Find edges, by Canny's method",
      .parameters = {operators::kEdgeParameters.begin(), operators::kEdgeParameters.end()},
      .build = build_edges,
      .examples = {{"White on black", "pulvinar edges photo.jpg -o edges.png"},
                   {"The stronger edges of a video, over its picture",
                    "pulvinar edges clip.mp4 --low 80 --high 200 --on picture"}},
      .in_command = {{"on", "black"}}};
  kind.parameters.push_back(
      Parameter::choice("on", "picture|black", "picture", "What the edges are drawn on"));
  return kind;
}

}  // namespace pulvinar::stream
