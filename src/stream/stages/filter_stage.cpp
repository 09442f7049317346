#include "operators/filter.h"
#include "stream/stages/operator.h"

namespace pulvinar::stream {
namespace {

Operator build_filter(const OperatorSetup& setup) {
  const auto chain = std::make_shared<const operators::FilterChain>(setup.values.text("chain"));
  const PictureSlot filtered{"filtered picture", setup.position};

  const auto apply = [=, picture = setup.picture, heat = setup.heat](
                         operators::DeviceContext& context, Batch& batch) {
    for (int index = 0; index < batch.size(); ++index) {
      const Picture& source = batch.pixels(index, picture).picture;
      const auto target = devices::allocate_picture(context.memory(), source.format);
      batch.set_pixels(index, filtered, target);
      chain->apply(context, source, chain->reads_heat() ? &batch[index].get(heat) : nullptr,
                   target.picture);
    }
  };
  StageDescriptor stage = operator_stage(setup, {filtered}, apply);
  if (chain->reads_heat()) stage.reads.push_back(setup.heat);
  stage.output_bytes = [](const StreamFormat& format) { return picture_bytes(format.picture); };
  return {.stages = {stage}, .picture = filtered};
}

}  // namespace

OperatorKind filter_kind() {
  return {
      .name = "filter",
      .summary = "Change pictures by a chain of filters, kernels and expressions",
      .parameters = {operators::kFilterParameters.begin(), operators::kFilterParameters.end()},
      .build = build_filter,
      .examples = {{"Blur and fade whatever does not draw the eye",
                    "pulvinar filter clip.mp4 --chain simplify -o calm.mp4"},
                   {"A kernel of your own, and then a tint",
                    "pulvinar filter a.png --chain 'convolve(v, [1 1 1]) / 3 | r, g, 0.8 * b'"}}};
}

}  // namespace pulvinar::stream
