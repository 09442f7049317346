#include "models/detection/detector.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "core/log.h"
#include "kernels/kernel_table.h"
#include "models/detection/band_colors.h"
#include "models/detection/class_lists.h"
#include "models/detection/known_layouts.h"
#include "models/onnx/image_input.h"

namespace pulvinar::models {
namespace {

DetectorOutputs run_network(onnx::Session& session, const DetectorInputs& inputs, int batch,
                            std::span<const std::string> outputs) {
  DetectorOutputs named{{}, batch};
  for (auto name = outputs.begin(); onnx::Output & output : session.run(inputs.all(), outputs)) {
    named.by_name.emplace(*name++, std::move(output));
  }
  return named;
}

DetectorLayout find_layout(const NetworkDescription& given, const DetectorOutputs& outputs,
                           Size size) {
  if (!given.heads.empty()) {
    return {"as described",
            {.size = size, .deviation = {255, 255, 255}},
            InputFit::corner,
            given.heads};
  }
  if (std::optional<DetectorLayout> known = recognise_layout(outputs, size)) return *known;
  std::vector<std::string> shapes;
  for (const auto& [name, output] : outputs.by_name) {
    shapes.push_back(fmt::format("'{}' of {}", name, fmt::join(output.shape, "x")));
  }
  throw Error(
      fmt::format("it is no detector of a known layout, as it gives {}; if it is one, "
                  "describe it in a TOML file",
                  fmt::join(shapes, ", ")));
}

std::vector<std::string> find_classes(const DetectorLayout& layout, const onnx::Session& session,
                                      int scores) {
  constexpr int kCocoClasses = 80;
  constexpr std::size_t kMostLabels = 2000;
  std::vector<std::string> names = stated_class_names(session);
  if (!names.empty()) return names;
  names = layout.classes.empty() ? usual_class_names(scores > 0 ? scores : kCocoClasses)
                                 : layout.classes;
  // A column of labels does not say how many there are.
  while (layout.heads[0].labels && names.size() < kMostLabels)
    names.push_back(std::to_string(names.size()));
  return names;
}

Detector try_detector(const NetworkDescription& given, onnx::Session& session) {
  const onnx::ImageShape shape = onnx::image_shape(session);
  const Size size = shape.choose_size(given.size, usual_input_size(session));
  const kernels::InputFormat blank{size, shape.element, shape.channels_last};
  const int batch = shape.fixed_batch.value_or(1);
  std::vector<std::byte> images(batch * blank.bytes());
  std::vector<std::string> names;
  for (const onnx::TensorInfo& output : session.outputs()) {
    if (output.element != onnx::Element::other) names.push_back(output.name);
  }
  if (names.empty()) throw Error("it gives no numbers");
  const DetectorOutputs outputs =
      run_network(session, {session, blank, batch, images.data()}, batch, names);

  DetectorLayout layout = find_layout(given, outputs, size);
  for (const std::string& name : outputs_of(layout)) {
    if (outputs.by_name.contains(name)) continue;
    throw Error(fmt::format("it has no output '{}', but '{}'", name, fmt::join(names, "', '")));
  }
  layout.input.size = size;
  layout.input = given.input_format(shape, layout.input);
  layout.fit = given.fit.value_or(layout.fit);
  int scores = 0;
  for (const DetectorHead& head : layout.heads) scores = count_scores(head, size, outputs);
  layout.classes = given.classes.empty() ? find_classes(layout, session, scores) : given.classes;
  if (scores > 0 && std::ssize(given.classes) > scores) {
    throw Error(fmt::format("it has {} classes, and {} are named", scores, given.classes.size()));
  }
  return {given.file, std::move(layout), shape.fixed_batch, std::filesystem::file_size(given.file)};
}

/// Where a window goes in the input.
Rect target_of(const DetectorWindow& each, Size input, InputFit fit) {
  if (fit == InputFit::stretch) return {0, 0, input.width, input.height};
  const double width = each.window.width * each.pixel_aspect.value();
  const double scale = std::min(input.width / width, 1.0 * input.height / each.window.height);
  const auto side = [&](double length) {
    return std::max(static_cast<int>(std::lround(length * scale)), 1);
  };
  const Size size{side(width), side(each.window.height)};
  if (fit == InputFit::corner) return {0, 0, size.width, size.height};
  return {(input.width - size.width) / 2, (input.height - size.height) / 2, size.width,
          size.height};
}

Look look_of(const kernels::InputWindow& placed, std::vector<Detection> detections) {
  const Box from = Box::of(placed.target);
  const Box to = Box::of(placed.window);
  const auto x = [&](float at) { return to.left + (at - from.left) * to.width() / from.width(); };
  const auto y = [&](float at) { return to.top + (at - from.top) * to.height() / from.height(); };
  for (Detection& each : detections) {
    const Box& box = each.box;
    each.box = Box{x(box.left), y(box.top), x(box.right), y(box.bottom)}.clipped(to);
  }
  std::erase_if(detections, [](const Detection& each) { return each.box.area() < 1; });
  return {placed.window, from.side() / to.side(), std::move(detections)};
}

}  // namespace

Detector load_detector(const NetworkDescription& description) {
  const onnx::TrialSession trial(description.file);
  try {
    Detector detector = try_detector(description, *trial.session);
    const DetectorLayout& layout = detector.layout;
    log::debug("{}: {}, {}x{}, {} classes", description.file.string(), layout.name,
               layout.input.size.width, layout.input.size.height, layout.classes.size());
    return detector;
  } catch (const onnx::RunError& error) {
    constexpr int kUsualStride = 32;
    const auto [width, height] = description.size.value_or(Size{});
    const bool is_odd = width % kUsualStride != 0 || height % kUsualStride != 0;
    if (!is_odd) throw;
    log::debug("{}", error.what());
    throw UsageError(
        fmt::format("{} cannot take {}x{}; most networks need multiples of {}, such as {}x{}",
                    description.file.string(), width, height, kUsualStride,
                    round_up(width, kUsualStride), round_up(height, kUsualStride)));
  } catch (const Error& error) {
    throw Error(fmt::format("cannot detect with {}: {}", description.file.string(), error.what()));
  }
}

DetectorSession::DetectorSession(const Detector& detector, devices::Queue& queue, int batch,
                                 int threads)
    : detector_(detector),
      queue_(queue),
      batch_(batch),
      output_names_(outputs_of(detector.layout)),
      images_(queue.device().memory().acquire(batch * detector.layout.input.bytes())),
      writer_(kernels::kernels_for(queue.device()).make_input_writer(queue)),
      session_(onnx::open_session(detector.file, queue, threads)),
      inputs_(*session_, detector.layout.input, batch, images_.get()) {
  // The first run is slow. It also gives the images that a short batch leaves out a value.
  const std::vector<std::byte> zeros(batch * detector.layout.input.bytes());
  queue.copy(images_.get(), zeros.data(), zeros.size());
  queue.finish();
  run({}, 1);
  session_->capture(inputs_.all(), output_names_);
}

std::vector<Look> DetectorSession::run(std::span<const DetectorWindow> windows,
                                       float least_confidence) {
  const DetectorLayout& layout = detector_.layout;
  std::vector<kernels::InputWindow> placed;
  for (const DetectorWindow& each : windows) {
    placed.push_back({each.picture, each.window, target_of(each, layout.input.size, layout.fit)});
  }
  writer_->run(placed, layout.input, images_.get());
  const DetectorOutputs outputs = run_network(*session_, inputs_, batch_, output_names_);
  std::vector<Look> looks;
  for (int image = 0; image < std::ssize(placed); ++image) {
    looks.push_back(
        look_of(placed[image], decode_detections(layout, outputs, image, least_confidence)));
  }
  std::vector<Picture> pictures;
  std::ranges::transform(windows, std::back_inserter(pictures), &DetectorWindow::picture);
  measure_colors(queue_, pictures, looks);
  return looks;
}

}  // namespace pulvinar::models
