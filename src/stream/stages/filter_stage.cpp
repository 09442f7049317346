#include "core/error.h"
#include "operators/box_blur.h"
#include "operators/filter.h"
#include "operators/filter_text.h"
#include "stream/stages/operator.h"

namespace pulvinar::stream {
namespace {

/// Makes a new picture of the operator's, by `work(context, frame, source, target)`.
template <class Work>
StageDescriptor picture_stage(const OperatorSetup& setup, PictureSlot made, const Work& work) {
  const auto apply = [=, picture = setup.picture](operators::DeviceContext& context, Batch& batch) {
    for (int index = 0; index < batch.size(); ++index) {
      const Picture& source = batch.pixels(index, picture).picture;
      const auto target = devices::allocate_picture(context.memory(), source.format);
      batch.set_pixels(index, made, target);
      work(context, batch[index], source, target.picture);
    }
  };
  StageDescriptor stage = operator_stage(setup, {made}, apply);
  stage.output_bytes = [](const StreamFormat& format) { return picture_bytes(format.picture); };
  return stage;
}

StageDescriptor blur_objects_stage(const OperatorSetup& setup, PictureSlot blurred) {
  if (!setup.has_objects)
    throw UsageError("blur-objects needs a detector; add --detect MODEL.onnx");
  const auto blur = [](operators::DeviceContext& context, const FrameContext& frame,
                       const Picture& source, const Picture& target) {
    devices::copy_picture(context.queue(), target, source);
    operators::blur_boxes(context, target, frame.get(kSuspectedObjects));
  };
  StageDescriptor stage = picture_stage(setup, blurred, blur);
  stage.reads.push_back(kSuspectedObjects);
  return stage;
}

Operator build_filter(const OperatorSetup& given) {
  OperatorSetup setup = given;
  const std::string text = setup.values.text("chain");
  const auto chain = std::make_shared<const operators::FilterChain>(text);
  std::vector<StageDescriptor> stages;
  if (operators::blurs_objects(text)) {
    const PictureSlot blurred{"blurred picture", setup.position};
    stages.push_back(blur_objects_stage(setup, blurred));
    setup.picture = blurred;
  }
  if (chain->is_empty()) return {.stages = stages, .picture = setup.picture};

  const PictureSlot filtered{"filtered picture", setup.position};
  const auto apply = [chain, heat = setup.heat](operators::DeviceContext& context,
                                                const FrameContext& frame, const Picture& source,
                                                const Picture& target) {
    chain->apply(context, source, chain->reads_heat() ? &frame.get(heat) : nullptr, target);
  };
  stages.push_back(picture_stage(setup, filtered, apply));
  if (chain->reads_heat()) stages.back().reads.push_back(setup.heat);
  return {.stages = stages, .picture = filtered};
}

}  // namespace

OperatorKind filter_kind() {
  return {.name = "filter",
          .summary = "Change pictures by a chain of filters, kernels and expressions",
          .parameters = {operators::kFilterParameters.begin(), operators::kFilterParameters.end()},
          .build = build_filter,
          .examples = {
              {"Blur and fade whatever does not draw the eye",
               "pulvinar filter clip.mp4 --chain simplify -o calm.mp4"},
              {"Blur every face",
               "pulvinar filter a.mp4 --chain blur-objects --detect faces.onnx --detect-on frame"},
              {"A kernel of your own, and then a tint",
               "pulvinar filter a.png --chain 'convolve(v, [1 1 1]) / 3 | r, g, 0.8 * b'"}}};
}

}  // namespace pulvinar::stream
