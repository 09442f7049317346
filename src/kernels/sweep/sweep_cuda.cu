#include "kernels/cuda/launch.cuh"
#include "kernels/sweep/sweep.h"

namespace pulvinar::kernels::cuda {
namespace {

/// One thread per place, and blockIdx.z is the layer.
template <class Each>
__global__ void apply_rule(const __grid_constant__ Each rule, Size size) {
  const int x = thread_column();
  const int y = thread_row();
  if (x >= size.width || y >= size.height) return;
  const auto layer = static_cast<int>(blockIdx.z);
  if constexpr (BindsRows<Each>) {
    rule.along(y, layer)(x);
  } else {
    rule(x, y, layer);
  }
}

}  // namespace

void sweep(devices::Queue& queue, const Rule& rule, Size size, int layers) {
  cudaStream_t stream = activate(queue);
  // A lone row has few places and much work at each, so small blocks spread it over the card.
  const dim3 block = size.height == 1 ? dim3(kWarp) : dim3(2 * kWarp, 4);
  const dim3 grid = tiles(size, block.x, block.y, layers);
  std::visit([&](const auto& each) { apply_rule<<<grid, block, 0, stream>>>(each, size); }, rule);
  check_launch("apply an operator's rule");
}

}  // namespace pulvinar::kernels::cuda
