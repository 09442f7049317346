#include "models/detection/decoding.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/error.h"

namespace pulvinar::models {
namespace {

using Activation = DetectorHead::Activation;
using BoxFormat = DetectorHead::BoxFormat;

/// A field of one image's candidates.
struct FieldValues {
  const float* first = nullptr;
  std::ptrdiff_t row_step = 0;
  std::ptrdiff_t column_step = 0;
  int columns = 0;  ///< From the field's first to the row's end.

  float operator()(std::ptrdiff_t row, int column = 0) const {
    return first[row * row_step + column * column_step];
  }
};

/// Reads the candidates of one head, in one image.
class HeadReader {
 public:
  HeadReader(const DetectorHead& head, Size input, const DetectorOutputs& outputs, int image)
      : head_(head), input_(input), outputs_(outputs), image_(image), rows_(count_rows()) {
    if (rows_ == 0) return;
    boxes_ = values_of(head.boxes, 4);
    scores_ = values_of(head.scores, head.activation == Activation::softmax ? 2 : 1);
    if (head.objectness) objectness_ = values_of(*head.objectness, 1);
    if (head.labels) labels_ = values_of(*head.labels, 1);
    std::ptrdiff_t cells = 0;
    for (const int stride : head.strides) cells += grid_of(stride).area();
    if (head.format != BoxFormat::grid || cells == rows_) return;
    throw Error(fmt::format("'{}' has {} candidates, and the strides have {} cells",
                            head.boxes.output, rows_, cells));
  }

  [[nodiscard]] int score_count() const {
    return head_.labels ? 0 : scores_.columns - (head_.activation == Activation::softmax ? 1 : 0);
  }

  void read(std::span<const std::string> classes, float least,
            std::vector<Detection>& found) const {
    const int count = std::min<int>(score_count(), std::ssize(classes));
    for (std::ptrdiff_t row = 0; row < rows_; ++row) {
      const float objectness = head_.objectness ? activated(objectness_(row)) : 1;
      if (objectness < (head_.activation == Activation::root ? least * least : least)) continue;
      int best = 0;
      for (int each = 1; each < count; ++each) {
        if (scores_(row, each) > scores_(row, best)) best = each;
      }
      const float confidence = confidence_of(row, best, objectness);
      const float label = head_.labels ? labels_(row) : static_cast<float>(best);
      const bool counts = confidence >= least && label >= 0 && label < std::ssize(classes);
      if (!counts || classes[static_cast<int>(label)].empty()) continue;
      const Box box = box_of(row);
      if (box.area() > 0 && std::isfinite(box.area())) {
        found.push_back({box, static_cast<int>(label), std::min(confidence, 1.0F)});
      }
    }
  }

 private:
  [[nodiscard]] Size grid_of(int stride) const { return input_.decimated(stride); }

  [[nodiscard]] std::ptrdiff_t count_rows() const {
    const onnx::Output& output = outputs_.by_name.at(head_.boxes.output);
    const onnx::Shape& shape = output.shape;
    if (shape.size() < 2) throw Error(fmt::format("'{}' holds no boxes", head_.boxes.output));
    return output.values.empty() ? 0 : shape[shape.size() - (head_.transposed ? 1 : 2)];
  }

  [[nodiscard]] FieldValues values_of(const OutputField& field, int needed) const {
    const onnx::Output& output = outputs_.by_name.at(field.output);
    const std::ptrdiff_t columns = std::ssize(output.values) / outputs_.batch / rows_;
    if (columns * rows_ * outputs_.batch != std::ssize(output.values) ||
        field.column + needed > columns) {
      throw Error(fmt::format("'{}' is {}, which is not {} candidates of {} values or more",
                              field.output, fmt::join(output.shape, "x"), rows_,
                              field.column + needed));
    }
    const std::ptrdiff_t column_step = head_.transposed ? rows_ : 1;
    return {output.values.data() + image_ * rows_ * columns + field.column * column_step,
            head_.transposed ? 1 : columns, column_step, static_cast<int>(columns) - field.column};
  }

  [[nodiscard]] float activated(float value) const {
    return head_.activation == Activation::sigmoid ? 1 / (1 + std::exp(-value)) : value;
  }

  [[nodiscard]] float confidence_of(std::ptrdiff_t row, int column, float objectness) const {
    const float score = scores_(row, column);
    if (head_.activation == Activation::root) return std::sqrt(score * objectness);
    if (head_.activation != Activation::softmax) return activated(score) * objectness;
    float total = 0;
    for (int each = 0; each < scores_.columns; ++each)
      total += std::exp(scores_(row, each) - score);
    return objectness / total;
  }

  [[nodiscard]] Box box_of(std::ptrdiff_t row) const {
    const auto [a, b, c, d] =
        std::array{boxes_(row), boxes_(row, 1), boxes_(row, 2), boxes_(row, 3)};
    if (head_.format == BoxFormat::grid) return box_in_cell(row, {a, b}, std::exp(c), std::exp(d));
    Box box = Box::around({a, b}, c, d);
    if (head_.format == BoxFormat::xyxy) box = {a, b, c, d};
    if (head_.format == BoxFormat::xywh) box = {a, b, a + c, b + d};
    if (head_.format == BoxFormat::yxyx) box = {b, a, d, c};
    if (!head_.in_shares) return box;
    const Box whole = Box::of({0, 0, input_.width, input_.height});
    return {box.left * whole.right, box.top * whole.bottom, box.right * whole.right,
            box.bottom * whole.bottom};
  }

  [[nodiscard]] Box box_in_cell(std::ptrdiff_t cell, Point offset, float width,
                                float height) const {
    auto stride = head_.strides.begin();
    for (; cell >= grid_of(*stride).area(); ++stride) cell -= grid_of(*stride).area();
    const auto [row, column] = std::div(static_cast<int>(cell), grid_of(*stride).width);
    const auto step = static_cast<float>(*stride);
    return Box::around({(offset.x + column) * step, (offset.y + row) * step}, width * step,
                       height * step);
  }

  const DetectorHead& head_;
  Size input_;
  const DetectorOutputs& outputs_;
  int image_;
  std::ptrdiff_t rows_;
  FieldValues boxes_;
  FieldValues scores_;
  FieldValues objectness_;
  FieldValues labels_;
};

}  // namespace

std::vector<std::string> outputs_of(const DetectorLayout& layout) {
  std::set<std::string> names;
  for (const DetectorHead& head : layout.heads) {
    names.insert({head.boxes.output, head.scores.output,
                  head.objectness.value_or(head.boxes).output,
                  head.labels.value_or(head.boxes).output});
  }
  return {names.begin(), names.end()};
}

int count_scores(const DetectorHead& head, Size input, const DetectorOutputs& outputs) {
  return HeadReader(head, input, outputs, 0).score_count();
}

bool is_duplicate(const Detection& kept, const Detection& other) {
  // One thing is often both a car and a truck.
  return intersection_over_union(kept.box, other.box) > (kept.label == other.label ? 0.5F : 0.85F);
}

std::vector<Detection> decode_detections(const DetectorLayout& layout,
                                         const DetectorOutputs& outputs, int image,
                                         float least_confidence) {
  constexpr std::size_t kMostDetections = 300;
  std::vector<Detection> candidates;
  for (const DetectorHead& head : layout.heads) {
    HeadReader(head, layout.input.size, outputs, image)
        .read(layout.classes, least_confidence, candidates);
  }
  std::ranges::stable_sort(candidates, std::greater(), &Detection::confidence);
  std::vector<Detection> kept;
  for (const Detection& candidate : candidates) {
    const auto covers = [&](const Detection& each) { return is_duplicate(each, candidate); };
    if (std::ranges::none_of(kept, covers)) kept.push_back(candidate);
    if (kept.size() == kMostDetections) break;
  }
  return kept;
}

}  // namespace pulvinar::models
