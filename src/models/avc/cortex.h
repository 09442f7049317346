#pragma once

#include <memory>
#include <span>
#include <vector>

#include "models/avc/program.h"
#include "models/recognition/recogniser.h"

namespace pulvinar::models::avc {

/// Whether the planes that `program` keeps at once are few enough for pictures of `size`.
bool fits_in_memory(const Program& program, Size size);

/// Runs the artificial visual cortex, with its four dimensions assigned to devices round-robin. The
/// descriptors are the same on any devices. One thread at a time may use it.
class Cortex {
 public:
  /// The queues must outlive it. `size` and `cells` are as for kernels::CortexKernels.
  Cortex(Queues queues, Size size, int cells);
  ~Cortex();

  void load(const Program& program);

  /// `images` are in colour, and on the first queue's device, in order with its work. Waits until
  /// `descriptors` holds `kDescriptorLength` values for each, from the highest down.
  void describe(const ImageBatch& images, std::span<float> descriptors);

 private:
  class Shard;

  Size size_;
  std::vector<std::unique_ptr<Shard>> shards_;
};

}  // namespace pulvinar::models::avc
