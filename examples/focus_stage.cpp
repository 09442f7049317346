#include <fmt/core.h>

#include <numeric>

#include "operators/pen.h"
#include "operators/stages/stage.h"

namespace pulvinar::operators {
namespace {

class FocusStage final : public Stage {
 public:
  explicit FocusStage(const ParameterValues& values) : least_(values.number("least")) {}

  Yield run(DeviceContext& context, const Shot& shot) override {
    static const Plan detail = plan_of({"abs(v - gauss1(v))"});
    const Size size = shot.picture.format.size;
    const auto grey = context.grey({&shot.picture, 1}, size.decimated(4));
    const auto cells = context.download(context.evaluate(detail, grey.view())[0]);
    const double focus = std::reduce(cells.begin(), cells.end(), 0.0) / cells.size();

    Yield yield{fmt::format("{:.2f}", focus)};
    if (focus < least_) {
      Pen pen(yield.layers.marks, shot.picture.format, kYellow);
      pen.line({0, 0}, {static_cast<float>(size.width), static_cast<float>(size.height)});
    }
    return yield;
  }

 private:
  double least_;
};

}  // namespace

StageKind focus_stage() {
  return {.name = "focus",
          .summary = "Measure fine detail, and strike out the frames that have too little",
          .parameters = {Parameter::number("least", {0, 255}, "1",
                                           "The least mean detail, in grey levels")},
          .make = make_stage<FocusStage>};
}

}  // namespace pulvinar::operators
