#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "models/detection/decoding.h"
#include "models/detection/detector_inputs.h"
#include "models/detection/network_description.h"

namespace pulvinar::models {

/// A network that has been tried once, and whose layout is known. Any thread may use it.
struct Detector {
  std::filesystem::path file;
  DetectorLayout layout;
  std::optional<int> fixed_batch{};
  std::uintmax_t file_bytes = 0;
};

/// Throws Error, which names the file and the cause.
Detector load_detector(const NetworkDescription& description);

/// A part of a picture for a detector to look at.
struct DetectorWindow {
  Picture picture;
  Ratio pixel_aspect;
  Rect window;
};

/// A detector, ready on one device. One thread at a time may use it.
class DetectorSession {
 public:
  /// Every run has `batch` images, since ONNX Runtime plans anew for each change of shape. The
  /// arguments must outlive it.
  DetectorSession(const Detector& detector, devices::Queue& queue, int batch, int threads);

  /// Waits for a look at each of up to `batch` windows, whose pictures are on the queue's device.
  std::vector<Look> run(std::span<const DetectorWindow> windows, float least_confidence);

 private:
  const Detector& detector_;
  devices::Queue& queue_;
  int batch_;
  std::vector<std::string> output_names_;
  devices::Buffer images_;
  std::unique_ptr<kernels::InputWriter> writer_;
  std::unique_ptr<onnx::Session> session_;
  DetectorInputs inputs_;
};

}  // namespace pulvinar::models
