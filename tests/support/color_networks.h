#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string>
#include <vector>

#include "core/geometry.h"
#include "support/onnx_graph.h"

/// Networks that know things by their colours, and grey scenes with such things. The functions that
/// write a file return its path.
namespace pulvinar::test {

struct ColorDetector {
  OnnxGraph::Shape shape{-1, 3, 64, 64};
  OnnxGraph::Type type = OnnxGraph::float32;
};

/// Finds the box around all that is "red", and that around all that is "blue". It misses what is
/// under 4 pixels wide in its input. Its layout is that of YOLO, end to end.
std::string write_color_detector(const std::string& path, const ColorDetector& kind = {});

/// Tells "reddish", "greenish" and "bluish" apart.
std::string write_color_classifier(const std::string& path, int batch = -1);

struct ColorBox {
  Rect box;
  bool is_red = true;  ///< Or else blue, and either with a texture.
};

/// Planes of Y', Cb and Cr, all of full size.
std::string color_frame(Size size, const std::vector<ColorBox>& boxes);

/// A Y4M video of 25 frames a second.
std::string write_color_video(const std::string& path, Size size, int frames,
                              const std::function<std::vector<ColorBox>(int frame)>& boxes);

bool has_onnxruntime();

}  // namespace pulvinar::test

#define SKIP_WITHOUT_ONNXRUNTIME() \
  if (!pulvinar::test::has_onnxruntime()) GTEST_SKIP() << "run scripts/fetch-onnxruntime"
