#pragma once

#include <map>
#include <string>
#include <vector>

#include "models/detection/detection.h"
#include "models/detection/layout.h"
#include "models/onnx/session.h"

namespace pulvinar::models {

/// Those of one run of a network, for `batch` images.
struct DetectorOutputs {
  std::map<std::string, onnx::Output> by_name;
  int batch = 1;
};

/// The names of the outputs that it reads, each once.
std::vector<std::string> outputs_of(const DetectorLayout& layout);

/// The number of classes that a head has scores for. Throws Error if the outputs do not fit it.
int count_scores(const DetectorHead& head, Size input, const DetectorOutputs& outputs);

/// The detections of at least `least_confidence` in one image, in the input's pixels, after
/// non-maximum suppression. The most confident is first. Throws Error as `count_scores` does.
std::vector<Detection> decode_detections(const DetectorLayout& layout,
                                         const DetectorOutputs& outputs, int image,
                                         float least_confidence);

/// Whether a less confident detection is of the same thing.
bool is_duplicate(const Detection& kept, const Detection& other);

}  // namespace pulvinar::models
