#pragma once

#include "kernels/cuda/launch.cuh"
#include "kernels/gaze/network.h"

namespace pulvinar::kernels::cuda {

/// A layer's result for a batch: each point's channels together.
struct Activations {
  float* data = nullptr;
  Size size;
  int channels = 0;  ///< A multiple of NetworkLayer::kChannelMultiple.

  __device__ float* at(int frame, int x, int y) const {
    return data + ((frame * size.height + y) * size.width + x) * channels;
  }

  __device__ float4* quads_at(int frame, int x, int y) const {
    return reinterpret_cast<float4*>(at(frame, x, y));
  }
};

/// A NetworkLayer with its weights on a device.
class DeviceLayer {
 public:
  DeviceLayer(devices::Queue& queue, const NetworkLayer& layer, bool repeats_edges, bool rectifies);

  /// The data of `skip` may be null.
  void launch(const Activations& input, const Activations& skip, const Activations& result,
              int frames, cudaStream_t stream) const;

 private:
  int stride_;
  bool repeats_edges_;
  bool rectifies_;
  devices::PlaneBatch<float> filter_;  ///< Empty in the first layer.
  devices::PlaneBatch<uint4> mix_;
  devices::PlaneBatch<float> bias_;
};

}  // namespace pulvinar::kernels::cuda
