#include <fmt/core.h>

#include "core/text.h"
#include "operators/lines.h"
#include "operators/pen.h"
#include "operators/stages/stage.h"

namespace pulvinar::operators {
namespace {

class LinesStage final : public Stage {
 public:
  explicit LinesStage(const models::Choices& choices) : settings_(choices) {}

  Yield run(DeviceContext& context, const Shot& shot) override {
    const std::vector<Line> lines = find_lines(context, {&shot.picture, 1}, settings_)[0];
    models::Layers layers;
    Pen pen(layers.marks, shot.picture.format, kYellow);
    std::vector<std::string> items;
    for (const Line& line : lines) {
      pen.line(line.start, line.end);
      items.push_back(
          fmt::format(R"({{"angle":{:.3f},"distance":{:.2f},"strength":{:.3f},)"
                      R"("start":{{"x":{:.2f},"y":{:.2f}}},"end":{{"x":{:.2f},"y":{:.2f}}}}})",
                      line.angle, line.distance, line.strength, line.start.x, line.start.y,
                      line.end.x, line.end.y));
    }
    return {fmt::format("[{}]", joined(items, ",")), std::move(layers)};
  }

 private:
  LineSettings settings_;
};

}  // namespace

StageKind lines_stage() {
  return {
      .name = "lines",
      .summary = "Find straight lines, by the Hough or the Radon transform",
      .parameters = {kLineParameters.begin(), kLineParameters.end()},
      .make = make_stage<LinesStage>,
      .examples = {{"The five strongest, drawn", "pulvinar lines photo.jpg --count 5 -o lines.png"},
                   {"Faint lines, as data", "pulvinar lines sky.png --method radon --json"}}};
}

}  // namespace pulvinar::operators
