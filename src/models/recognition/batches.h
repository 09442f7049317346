#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "devices/device.h"
#include "models/recognition/images.h"

namespace pulvinar::models {

/// Indices of examples whose pictures have one size.
using ExampleBatch = std::vector<int>;

/// Each example is in one batch. The same sizes always give the same batches.
std::vector<ExampleBatch> batches_by_size(std::span<const Example> examples);

/// Uploads examples to a device, batch by batch, through buffers that it reuses.
class BatchUploader {
 public:
  explicit BatchUploader(devices::Queue& queue) : queue_(queue) {}

  /// The result is valid until the next call, before which the work on it must have finished.
  ImageBatch upload(std::span<const Example> examples, std::span<const int> batch);

 private:
  devices::Queue& queue_;
  std::size_t capacity_ = 0;
  devices::Buffer staged_;
  devices::Buffer uploaded_;
};

}  // namespace pulvinar::models
