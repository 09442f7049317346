#include <fmt/core.h>

#include "models/view/renderer.h"
#include "stream/stages/stages.h"

namespace pulvinar::stream {
namespace {

class OverlayStage final : public Stage {
 public:
  OverlayStage(const StageSetup& setup, const models::ViewSettings& view,
               std::vector<Pathway> shown, bool with_layers, bool with_objects)
      : memory_(setup.device.device->memory()),
        renderer_(setup.queue, setup.format.picture, view),
        shown_(std::move(shown)),
        with_layers_(with_layers),
        with_objects_(with_objects) {}

  void enqueue(Batch& batch) override {
    std::vector<std::vector<models::Grid>> heat(batch.size());
    std::vector<models::Drawing> drawings;
    for (int index = 0; index < batch.size(); ++index) {
      const FrameContext& frame = batch[index];
      for (const Pathway pathway : shown_) heat[index].push_back(frame.get(heat_slot(pathway)));
      const auto target = devices::allocate_picture(memory_, renderer_.output_format());
      batch.set_pixels(index, kDrawing, target);
      models::Drawing& drawing = drawings.emplace_back(
          models::Drawing{batch.pixels(index, kPicture).picture, heat[index], {}, target.picture});
      if (!shown_.empty()) drawing.regions = frame.get(with_objects_ ? kObjects : kRegions);
      drawing.has_objects = with_objects_;
      if (with_layers_) drawing.layers = &frame.get(kLayers);
    }
    renderer_.draw(drawings);
  }

 private:
  devices::BufferPool& memory_;
  models::Renderer renderer_;
  std::vector<Pathway> shown_;
  bool with_layers_;
  bool with_objects_;
};

}  // namespace

StageDescriptor layers_stage(std::span<const Operator> operators, PictureSlot picture) {
  StageDescriptor stage{.name = "layers",
                        .reads = picture == kPicture ? Slots{} : Slots{picture},
                        .writes = {kLayers},
                        .deferred = true,
                        .extent = StageDescriptor::Extent::picture,
                        .affinity = StageDescriptor::Affinity::picture,
                        .make = nullptr};
  std::vector<Operator::Draw> draws;
  for (const Operator& each : operators) {
    if (!each.draw) continue;
    draws.push_back(each.draw);
    stage.variant += each.stages.front().variant + '!';
    stage.reads.insert(stage.reads.end(), each.drawn.begin(), each.drawn.end());
  }
  const auto collect = [draws, picture](const PictureFormat& format, Batch& batch) {
    for (int index = 0; index < batch.size(); ++index) {
      models::Layers layers;
      if (picture != kPicture) layers.picture = batch.pixels(index, picture);
      for (const Operator::Draw& draw : draws) draw(batch, index, format, layers);
      batch[index].set(kLayers, std::move(layers));
    }
  };
  stage.make =
      stage_function([](const StageSetup& setup) { return setup.format.picture; }, collect);
  return stage;
}

StageDescriptor overlay_stage(const models::ViewSettings& view, const std::vector<Pathway>& shown,
                              bool with_layers, bool with_objects) {
  StageDescriptor stage{
      .name = "draw",
      .variant = fmt::format("{} {}", static_cast<int>(view.view), view.opacity),
      .reads = {kPicture},
      .writes = {kDrawing},
      .deferred = true,
      .extent = StageDescriptor::Extent::picture,
      .affinity = StageDescriptor::Affinity::picture,
      .make = stage_factory<OverlayStage>(view, shown, with_layers, with_objects)};
  for (const Pathway pathway : shown) stage.reads.push_back(heat_slot(pathway));
  if (!shown.empty()) stage.reads.push_back(with_objects ? kObjects : kRegions);
  if (with_layers) stage.reads.push_back(kLayers);
  return stage;
}

}  // namespace pulvinar::stream
