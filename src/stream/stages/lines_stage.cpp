#include "operators/lines.h"
#include "operators/pen.h"
#include "stream/stages/operator.h"

namespace pulvinar::stream {
namespace {

void write_line(JsonWriter& json, const Line& line) {
  json.member("angle", Fixed{line.angle, 3}).member("distance", Fixed{line.distance, 2});
  json.member("strength", Fixed{line.strength, 3});
  for (const auto& [name, point] : {std::pair("start", line.start), std::pair("end", line.end)}) {
    json.key(name).begin_object();
    json.member("x", Fixed{point.x, 2}).member("y", Fixed{point.y, 2}).end_object();
  }
}

Operator build_lines(const OperatorSetup& setup) {
  const operators::LineSettings settings(setup.values);
  const Slot<std::vector<Line>> lines{"lines", setup.position};

  const auto find = [=, picture = setup.picture](operators::DeviceContext& context, Batch& batch) {
    batch.then(
        [lines, &batch, pending = enqueue_lines(context, batch.pictures(picture), settings)] {
          for (int index = 0; index < batch.size(); ++index)
            batch[index].set(lines, pending(index));
        });
  };
  const auto report = [=](const FrameContext& frame, JsonWriter& json) {
    json.objects(frame.get(lines), [&](const Line& line) { write_line(json, line); });
  };
  const auto draw = [=](const Batch& batch, int index, const PictureFormat& format,
                        models::Layers& layers) {
    operators::Pen pen(layers.marks, format, operators::kYellow);
    for (const Line& line : batch[index].get(lines)) pen.line(line.start, line.end);
  };
  return {.stages = {operator_stage(setup, {lines}, find)},
          .reported = {lines},
          .report = report,
          .drawn = {lines},
          .draw = draw};
}

}  // namespace

OperatorKind lines_kind() {
  return {
      .name = "lines",
      .summary = "Find straight lines, by the Hough or the Radon transform",
      .parameters = {operators::kLineParameters.begin(), operators::kLineParameters.end()},
      .build = build_lines,
      .examples = {{"The five strongest, drawn", "pulvinar lines photo.jpg --count 5 -o lines.png"},
                   {"Faint lines, as data", "pulvinar lines sky.png --method radon --json"}}};
}

}  // namespace pulvinar::stream
