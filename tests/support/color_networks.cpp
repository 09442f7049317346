#include "support/color_networks.h"

#include <fmt/core.h>

#include <array>
#include <cstdlib>

#include "devices/module_path.h"
#include "support/scratch_folder.h"

namespace pulvinar::test {

std::string write_color_detector(const std::string& path, const ColorDetector& kind) {
  using Shape = OnnxGraph::Shape;
  OnnxGraph graph;
  const auto scalar = [&](float value) { return graph.constant({}, {value}); };
  const auto as_floats = [&](const std::string& value) {
    return graph.node("Cast", {value}, {{"to", OnnxGraph::float32}});
  };
  const std::string images = as_floats(graph.input("images", kind.shape, kind.type));
  const std::string over_green =
      graph.node("Conv", {images, graph.constant({2, 3, 1, 1}, {1, -1, 0, 0, -1, 1})});
  const float level = kind.type == OnnxGraph::uint8 ? 255 : 1;
  const std::string mask = as_floats(graph.node("Greater", {over_green, scalar(0.35F * level)}));
  const std::string columns =
      graph.node("ReduceMax", {mask}, {{"axes", Shape{2}}, {"keepdims", 0}});
  const std::string rows = graph.node("ReduceMax", {mask}, {{"axes", Shape{3}}, {"keepdims", 0}});
  const auto edge = [&](const std::string& profile, int last) {
    const std::string index =
        graph.node("ArgMax", {profile}, {{"axis", 2}, {"select_last_index", last}});
    return graph.node("Add", {as_floats(index), scalar(last)});
  };
  const std::string left = edge(columns, 0);
  const std::string right = edge(columns, 1);
  const std::string is_wide =
      as_floats(graph.node("Greater", {graph.node("Sub", {right, left}), scalar(3.5F)}));
  const std::string is_there = graph.node("ReduceMax", {columns}, {{"axes", Shape{2}}});
  const std::string score =
      graph.node("Mul", {graph.node("Mul", {is_there, is_wide}), scalar(0.875F)});
  const std::string label =
      graph.node("Add", {graph.node("Mul", {score, scalar(0)}), graph.constant({2, 1}, {0, 1})});
  graph.output("output0",
               graph.node("Concat", {left, edge(rows, 0), right, edge(rows, 1), score, label},
                          {{"axis", 2}}),
               {kind.shape[0], 2, 6},
               kind.type == OnnxGraph::float16 ? kind.type : OnnxGraph::float32);
  graph.set_metadata("names", "{0: 'red', 1: 'blue'}");
  return graph.write(path);
}

std::string write_color_classifier(const std::string& path, int batch) {
  OnnxGraph graph;
  const std::string means =
      graph.node("GlobalAveragePool", {graph.input("images", {batch, 3, 16, 16})});
  graph.output("logits",
               graph.node("Mul", {graph.node("Flatten", {means}), graph.constant({}, {3})}),
               {batch, 3});
  graph.set_metadata("names", "{0: 'reddish', 1: 'greenish', 2: 'bluish'}");
  return graph.write(path);
}

std::string color_frame(Size size, const std::vector<ColorBox>& boxes) {
  const auto grain = [](int x, int y) { return (x / 4 * 7 + y / 4 * 13) % 5 * 6; };
  std::string planes(3 * size.area(), static_cast<char>(128));
  for (int at = 0; at < size.area(); ++at) {
    planes[at] = static_cast<char>(110 + grain(at % size.width, at / size.width));
  }
  for (const auto& [box, is_red] : boxes) {
    for (int y = std::max(box.y, 0); y < std::min(box.y + box.height, size.height); ++y) {
      for (int x = std::max(box.x, 0); x < std::min(box.x + box.width, size.width); ++x) {
        const int at = y * size.width + x;
        planes[at] = static_cast<char>((is_red ? 70 : 45) + grain(x - box.x, y - box.y));
        planes[at + size.area()] = static_cast<char>(is_red ? 100 : 225);
        planes[at + 2 * size.area()] = static_cast<char>(is_red ? 220 : 112);
      }
    }
  }
  return planes;
}

std::string write_color_video(const std::string& path, Size size, int frames,
                              const std::function<std::vector<ColorBox>(int frame)>& boxes) {
  std::string video =
      fmt::format("YUV4MPEG2 W{} H{} F25:1 Ip A1:1 C444\n", size.width, size.height);
  for (int frame = 0; frame < frames; ++frame) video += "FRAME\n" + color_frame(size, boxes(frame));
  write_file(path, video);
  return path;
}

bool has_onnxruntime() {
  return secure_getenv("PULVINAR_ONNXRUNTIME") != nullptr ||
         !devices::find_module("onnxruntime/libonnxruntime.so").empty();
}

}  // namespace pulvinar::test
