#include "models/detection/known_layouts.h"

#include <algorithm>

#include "core/parse.h"
#include "models/onnx/image_input.h"

namespace pulvinar::models {
namespace {

constexpr std::array kYoloStrides{8, 16, 32};

DetectorLayout rgb_in_shares(std::string name, InputFit fit, DetectorHead head) {
  return {std::move(name), {.size = {}, .deviation = {255, 255, 255}}, fit, {std::move(head)}};
}

DetectorLayout yunet_layout() {
  DetectorLayout layout{"YuNet", {.size = {}, .is_bgr = true, .padding = 0}};
  for (const int stride : kYoloStrides) {
    const std::string ending = "_" + std::to_string(stride);
    layout.heads.push_back({.boxes = {"bbox" + ending},
                            .format = DetectorHead::BoxFormat::grid,
                            .strides = {stride},
                            .scores = {"cls" + ending},
                            .activation = DetectorHead::Activation::root,
                            .objectness = OutputField{"obj" + ending}});
  }
  layout.classes = {"face"};
  return layout;
}

/// DETR has 100 queries and a class for nothing. Its successors have more queries, and sigmoids. Of
/// them, those that count COCO's 91 ids keep its normalisation. All are stretched, since padding
/// would displace their boxes.
DetectorLayout detr_layout(const onnx::Shape& logits) {
  const bool is_original = logits[1] <= 100;
  DetectorLayout layout =
      rgb_in_shares("RT-DETR", InputFit::stretch,
                    {.boxes = {"pred_boxes"},
                     .in_shares = true,
                     .scores = {"logits"},
                     .activation = is_original ? DetectorHead::Activation::softmax
                                               : DetectorHead::Activation::sigmoid});
  if (!is_original && logits[2] != 91) return layout;
  layout.name = "DETR";
  if (is_original) layout.usual_confidence = 0.9F;
  layout.input.mean = kImageNetMean;
  layout.input.deviation = kImageNetDeviation;
  return layout;
}

std::optional<DetectorLayout> layout_of_one(const std::string& name, const onnx::Shape& shape,
                                            Size size) {
  using enum DetectorHead::BoxFormat;
  constexpr int kQueries = 300;
  if (shape.size() != 3) return std::nullopt;
  std::int64_t cells = 0;
  for (const int stride : kYoloStrides) cells += size.decimated(stride).area();
  const auto [rows, columns] = std::pair(shape[1], shape[2]);
  const auto at = [&](int column) { return OutputField{name, column}; };
  if (columns == cells && rows > 4) {
    return rgb_in_shares("YOLOv8", InputFit::centre,
                         {.boxes = at(0), .scores = at(4), .transposed = true});
  }
  if (rows == cells && columns > 5) {
    const DetectorHead head{.boxes = at(0),
                            .format = grid,
                            .strides = {kYoloStrides.begin(), kYoloStrides.end()},
                            .scores = at(5),
                            .objectness = at(4)};
    return DetectorLayout{"YOLOX", {.size = {}, .is_bgr = true}, InputFit::corner, {head}};
  }
  if (rows == 3 * cells && columns > 5) {
    return rgb_in_shares("YOLOv5", InputFit::centre,
                         {.boxes = at(0), .scores = at(5), .objectness = at(4)});
  }
  if (columns == 6) {
    return rgb_in_shares("YOLO, end to end", InputFit::centre,
                         {.boxes = at(0), .format = xyxy, .scores = at(4), .labels = at(5)});
  }
  if (rows != kQueries || columns <= 4) return std::nullopt;
  return rgb_in_shares("RT-DETR", InputFit::stretch,
                       {.boxes = at(0), .in_shares = true, .scores = at(4)});
}

}  // namespace

Size usual_input_size(const onnx::Session& session) {
  const std::string stated = session.metadata("imgsz");  // As in [384, 640].
  if (const std::size_t comma = stated.find(','); comma != std::string::npos) {
    const auto side = [&](std::size_t begin, std::size_t end) {
      return number_within<int>(std::string_view(stated).substr(begin, end - begin), {32, 4096});
    };
    const auto [height, width] = std::pair(side(1, comma), side(comma + 1, stated.size() - 1));
    if (width && height) return {*width, *height};
  }
  const auto& outputs = session.outputs();
  const auto has = [&](std::string_view name) {
    return std::ranges::count(outputs, name, &onnx::TensorInfo::name) > 0;
  };
  if (has("cls_8")) return {640, 384};
  const onnx::Shape& first = outputs.front().shape;
  if (first.size() != 3) return {640, 640};
  if (has("pred_boxes")) return first[1] > 100 ? Size{640, 640} : Size{768, 432};
  return first[1] < 0 && first[2] > 6 ? Size{416, 416} : Size{640, 640};
}

std::optional<DetectorLayout> recognise_layout(const DetectorOutputs& outputs, Size size) {
  const auto& all = outputs.by_name;
  const auto has = [&](const std::string& name) { return all.contains(name); };
  if (std::ranges::all_of(outputs_of(yunet_layout()), has)) return yunet_layout();
  if (has("pred_boxes") && has("logits") && all.at("logits").shape.size() == 3) {
    return detr_layout(all.at("logits").shape);
  }
  if (has("labels") && has("boxes") && has("scores")) {
    return rgb_in_shares("RT-DETR", InputFit::stretch,
                         {.boxes = {"boxes"},
                          .format = DetectorHead::BoxFormat::xyxy,
                          .scores = {"scores"},
                          .labels = OutputField{"labels"}});
  }
  // A segmenter has a second output, for its masks.
  if (all.size() != 1 && !has("output0")) return std::nullopt;
  const auto& [name, output] = has("output0") ? *all.find("output0") : *all.begin();
  return layout_of_one(name, output.shape, size);
}

}  // namespace pulvinar::models
