#include "core/json.h"
#include "operators/lines.h"
#include "operators/pen.h"
#include "operators/stages/stage.h"

namespace pulvinar::operators {
namespace {

class LinesStage final : public Stage {
 public:
  explicit LinesStage(const ParameterValues& values) : settings_(values) {}

  Yield run(DeviceContext& context, const Shot& shot) override {
    const std::vector<Line> lines = find_lines(context, {&shot.picture, 1}, settings_)[0];
    models::Layers layers;
    Pen pen(layers.marks, shot.picture.format, kYellow);
    std::string text;
    JsonWriter json(text);
    const auto write_point = [&](std::string_view name, Point point) {
      json.key(name).begin_object();
      json.member("x", Fixed{point.x, 2}).member("y", Fixed{point.y, 2}).end_object();
    };
    json.objects(lines, [&](const Line& line) {
      pen.line(line.start, line.end);
      json.member("angle", Fixed{line.angle, 3}).member("distance", Fixed{line.distance, 2});
      json.member("strength", Fixed{line.strength, 3});
      write_point("start", line.start);
      write_point("end", line.end);
    });
    return {std::move(text), std::move(layers)};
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
