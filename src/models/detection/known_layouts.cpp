#include "models/detection/known_layouts.h"

#include <algorithm>

#include "core/parse.h"
#include "models/detection/class_lists.h"
#include "models/onnx/image_input.h"

namespace pulvinar::models {
namespace {

constexpr int kCocoIds = 91;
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
  if (!is_original && logits[2] != kCocoIds) return layout;
  layout.name = "DETR";
  if (is_original) layout.usual_confidence = 0.9F;
  layout.input.mean = kImageNetMean;
  layout.input.deviation = kImageNetDeviation;
  return layout;
}

/// The share of an output's rows in which the value at `column` passes the test.
template <class Test>
double share_of_rows(const onnx::Output& output, int column, const Test& test) {
  const std::int64_t rows = std::ssize(output.values) / output.shape.back();
  std::int64_t count = 0;
  for (std::int64_t row = 0; row < rows; ++row)
    count += test(output.values[row * output.shape.back() + column]);
  return rows > 0 ? static_cast<double>(count) / rows : 0;
}

// Where two layouts have one shape, their values for a blank image tell them apart.
std::optional<DetectorLayout> layout_of_one(const std::string& name, const onnx::Output& output,
                                            Size size) {
  using enum DetectorHead::BoxFormat;
  constexpr int kQueries = 300;
  const onnx::Shape& shape = output.shape;
  if (shape.size() != 3) return std::nullopt;
  const auto is_in_pixels = [](float value) { return value > 3; };
  std::int64_t cells = 0;
  for (const int stride : kYoloStrides) cells += size.decimated(stride).area();
  const auto [rows, columns] = std::pair(shape[1], shape[2]);
  const auto at = [&](int column) { return OutputField{name, column}; };
  if (columns == cells && rows > 4) {
    return rgb_in_shares("YOLOv8", InputFit::centre,
                         {.boxes = at(0), .scores = at(4), .transposed = true});
  }
  if (rows == cells && columns > 5) {
    DetectorHead head{.boxes = at(0), .scores = at(5), .objectness = at(4)};
    if (share_of_rows(output, 0, is_in_pixels) < 0.5) {
      head.format = grid;
      head.strides = {kYoloStrides.begin(), kYoloStrides.end()};
    }
    return DetectorLayout{"YOLOX", {.size = {}, .is_bgr = true}, InputFit::corner, {head}};
  }
  if (rows == 3 * cells && columns > 5) {
    return rgb_in_shares("YOLOv5", InputFit::centre,
                         {.boxes = at(0), .scores = at(5), .objectness = at(4)});
  }
  if (columns < 5) return std::nullopt;
  const auto is_fraction = [](float value) { return value > 0 && value < 1; };
  const bool may_have_labels = columns >= 6 && share_of_rows(output, 5, is_fraction) == 0;
  if (may_have_labels && (columns == 6 || share_of_rows(output, 2, is_in_pixels) > 0)) {
    return rgb_in_shares("YOLO, end to end", InputFit::centre,
                         {.boxes = at(0), .format = xyxy, .scores = at(4), .labels = at(5)});
  }
  if (rows != kQueries) return std::nullopt;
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
    const DetectorHead head{.boxes = {"boxes"},
                            .format = DetectorHead::BoxFormat::xyxy,
                            .scores = {"scores"},
                            .labels = OutputField{"labels"}};
    if (all.at("boxes").shape.size() == 3) return rgb_in_shares("RT-DETR", InputFit::stretch, head);
    DetectorLayout layout = rgb_in_shares("torchvision", InputFit::corner, head);
    layout.classes = usual_class_names(kCocoIds);
    return layout;
  }
  // A segmenter has a second output, for its masks.
  if (all.size() != 1 && !has("output0")) return std::nullopt;
  const auto& [name, output] = has("output0") ? *all.find("output0") : *all.begin();
  return layout_of_one(name, output, size);
}

}  // namespace pulvinar::models
