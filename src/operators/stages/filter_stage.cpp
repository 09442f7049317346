#include "operators/filter.h"
#include "operators/stages/stage.h"

namespace pulvinar::operators {
namespace {

class FilterStage final : public Stage {
 public:
  explicit FilterStage(const ParameterValues& values) : chain_(values.text("chain")) {}

  [[nodiscard]] bool reads_heat() const override { return chain_.reads_heat(); }
  [[nodiscard]] bool changes_picture() const override { return true; }

  Yield run(DeviceContext& context, const Shot& shot) override {
    const auto filtered = devices::allocate_picture(context.memory(), shot.picture.format);
    chain_.apply(context, shot.picture, shot.heat, filtered.picture);
    return {.layers = {.picture = filtered}};
  }

 private:
  FilterChain chain_;
};

}  // namespace

StageKind filter_stage() {
  return {
      .name = "filter",
      .summary = "Change pictures by a chain of filters, kernels and expressions",
      .parameters = {kFilterParameters.begin(), kFilterParameters.end()},
      .make = make_stage<FilterStage>,
      .examples = {{"Blur and fade whatever does not draw the eye",
                    "pulvinar filter clip.mp4 --chain simplify -o calm.mp4"},
                   {"A kernel of your own, and then a tint",
                    "pulvinar filter a.png --chain 'convolve(v, [1 1 1]) / 3 | r, g, 0.8 * b'"}}};
}

}  // namespace pulvinar::operators
