#include "kernels/cuda/launch.cuh"
#include "kernels/lines/line_transforms.h"

namespace pulvinar::kernels::cuda {
namespace {

/// A lane looks at one pixel, and the whole warp then shares out the rows of each that is an edge.
/// Votes are small whole numbers, so their order does not change the sums.
__global__ void add_votes(Planes<const std::uint8_t> directions, lines::HoughPlane plane,
                          const lines::Normal* normals, Planes<float> votes) {
  const int y = thread_row();
  const bool inside = thread_column() < directions.size.width && y < directions.size.height;
  const int own = inside ? directions[blockIdx.z](thread_column(), y) : lines::kNoEdge;
  const int slack = lines::kDirectionSlack * plane.rows_a_step;
  for (unsigned edges = __ballot_sync(~0U, own != lines::kNoEdge); edges != 0; edges &= edges - 1) {
    const int lane = __ffs(edges) - 1;
    const int x = blockIdx.x * kWarp + lane;
    const int middle =
        (__shfl_sync(~0U, own, lane) - 1) % lines::kDirections * plane.rows_a_step + 1;
    for (int turns = -1; turns <= 1; ++turns) {
      const int centre = middle + turns * plane.half_turn();
      const int last = min(centre + slack, votes.size.height - 1);
      for (int row = max(centre - slack, 0) + threadIdx.x; row <= last; row += kWarp) {
        atomicAdd(&votes[blockIdx.z](plane.column_of(x, y, normals[row]), row), 1.0F);
      }
    }
  }
}

/// One thread per line. A block's slopes are neighbours, and read much the same samples.
__global__ void follow_slants(ImageView<const float> plane, lines::Slants slants,
                              Planes<float> sums) {
  const int column = thread_column();
  const int slope = thread_row();
  if (column >= sums.size.width || slope >= slants.slopes) return;
  const float* row = plane.row(blockIdx.z * slants.rows_between);
  const auto sample = [&](unsigned x) { return x < plane.size.width ? __ldg(row + x) : 0.0F; };
  float sum = 0;
#pragma unroll 4
  for (int y = 0; y < slants.rows; ++y, row += plane.stride) {
    const int shift = slants.shift_of(slope, y);
    const int x = column + (shift >> 8);
    const float before = sample(x);
    sum += __ldg(slants.weights + y) * (before + (shift & 255) / 256.0F * (sample(x + 1) - before));
  }
  sums[blockIdx.z](column, slope) = slants.magnitudes ? fabsf(sum) : sum;
}

constexpr int kLineBlockRows = 8;

}  // namespace

void cast_votes(Workspace space, Planes<const std::uint8_t> directions, lines::HoughPlane plane,
                const lines::Normal* normals, Planes<float> votes) {
  cudaStream_t stream = activate(space.queue);
  check(cudaMemsetAsync(votes.data, 0, votes.bytes(), stream), "clear Hough's plane");
  add_votes<<<tiles(directions.size, kWarp, kLineBlockRows, votes.count),
              dim3(kWarp, kLineBlockRows), 0, stream>>>(directions, plane, normals, votes);
  check_launch("compute Hough's transform");
}

void sum_slants(Workspace space, ImageView<const float> plane, lines::Slants slants,
                Planes<float> sums) {
  follow_slants<<<tiles(sums.size, kWarp, kLineBlockRows, sums.count), dim3(kWarp, kLineBlockRows),
                  0, activate(space.queue)>>>(plane, slants, sums);
  check_launch("compute the Radon transform");
}

}  // namespace pulvinar::kernels::cuda
