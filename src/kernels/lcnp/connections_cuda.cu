// Half a warp is a group of neighbouring neurons, so each of its loads is 64 contiguous bytes. A
// step reads the weights twice and writes them once; no gradient is ever stored.

#include "kernels/lcnp/steps_cuda.cuh"

namespace pulvinar::kernels::cuda {
namespace {

using lcnp::Connections;
using lcnp::kField;
using lcnp::kGroup;
using lcnp::kWeightStep;
using lcnp::Layer;
using lcnp::Quad;

constexpr int kSlices = 4;  // Also the pictures that a thread sums.
constexpr int kTiles = 4;
constexpr int kNeuronBlockRows = 8;
static_assert(lcnp::kPictureMultiple % kSlices == 0);

/// A neuron in each of a pair of maps. Units are groups of those, in the order of their weights.
struct Neurons {
  __device__ Neurons(const Layer& above, int unit)
      : map(unit % (above.hidden / 2) * 2),
        x(unit / (above.hidden / 2) % above.groups() * kGroup + static_cast<int>(threadIdx.x)),
        y(unit / (above.hidden / 2) / above.groups()) {}

  int map;
  int x;
  int y;
};

int unit_count(const Layer& above) {
  return above.side * above.groups() * above.hidden / 2;
}

/// Edges come without their gain.
__device__ std::array<float, 4> load_inputs(const Quad& quad, int start) {
  std::array<float, 4> values;
#pragma unroll
  for (int i = 0; i < 4; ++i) values[i] = __ldg(quad.row + (start + quad.offsets[i]));
  return quad.edges ? lcnp::edges_of(values) : values;
}

/// A block has a unit and 16 pictures. A thread sums every fourth quad for four pictures, so that
/// even the top layer has loads enough in flight. Then it finishes one of those pictures.
__global__ void __launch_bounds__(kGroup* kTiles* kSlices)
    activate_neurons(const Layer below, const Layer above, const float* weights, int count) {
  __shared__ float parts[kSlices][kSlices][2][kTiles][kGroup];
  const Neurons at(above, static_cast<int>(blockIdx.x));
  const int slice = static_cast<int>(threadIdx.z);
  const int first = thread_row() * kSlices;
  const float* own = weights + between(below, above).first(at.map, at.x, at.y);

  float sums[kSlices][2] = {};
  if (first < count) {
#pragma unroll 2
    for (int index = slice; index < below.inputs() / 4; index += kSlices) {
      const Quad quad(below, index, at.y);
      const float gain = quad.edges ? below.edge_gain : 1;
      float factors[8];
#pragma unroll
      for (int i = 0; i < 8; ++i) factors[i] = gain * __ldg(own + (8 * index + i) * kGroup);
#pragma unroll
      for (int picture = 0; picture < kSlices; ++picture) {
        const auto inputs = load_inputs(quad, (first + picture) * below.picture_step() + at.x);
#pragma unroll
        for (int i = 0; i < 8; ++i) sums[picture][i % 2] += factors[i] * inputs[i / 2];
      }
    }
  }
#pragma unroll
  for (int i = 0; i < 2 * kSlices; ++i) {
    parts[slice][i / 2][i % 2][threadIdx.y][threadIdx.x] = sums[i / 2][i % 2];
  }
  __syncthreads();

  if (first + slice >= count || at.x >= above.side) return;
#pragma unroll
  for (int half = 0; half < 2; ++half) {
    float sum = __ldg(own + below.inputs() * kWeightStep + half * kGroup);
#pragma unroll
    for (int part = 0; part < kSlices; ++part) {
      sum += parts[part][slice][half][threadIdx.y][threadIdx.x];
    }
    above.at(first + slice, above.colors + at.map + half, at.x, at.y) = tanhf(sum);
  }
}

/// A thread has the eight weights of a quad, and goes through the pictures. That of a neuron's
/// first quad also has its bias.
__global__ void __launch_bounds__(kGroup* kNeuronBlockRows)
    adjust_neurons(const Layer below, const Layer above, float* weights, int count, float rate,
                   float keep) {
  const int quads = below.inputs() / 4;
  const int row = static_cast<int>(blockIdx.x * kNeuronBlockRows + threadIdx.y);
  const int index = row % quads;
  const Neurons at(above, row / quads);
  if (at.x >= above.side || at.y >= above.side) return;
  const Quad quad(below, index, at.y);
  float* own = weights + between(below, above).first(at.map, at.x, at.y);
  float before[8];
#pragma unroll
  for (int i = 0; i < 8; ++i) before[i] = own[(8 * index + i) * kGroup];

  float sums[8] = {};
  float totals[2] = {};
  const float* errors = above.error_row(0, at.map, at.y) + at.x;
#pragma unroll 4
  for (int picture = 0; picture < count; ++picture, errors += above.error_pitch()) {
    const auto inputs = load_inputs(quad, picture * below.picture_step() + at.x);
    const float pair[2] = {__ldg(errors), __ldg(errors + above.error_map_step())};
#pragma unroll
    for (int i = 0; i < 8; ++i) sums[i] += pair[i % 2] * inputs[i / 2];
    totals[0] += pair[0];
    totals[1] += pair[1];
  }

  const float factor = quad.edges ? rate * below.edge_gain : rate;
#pragma unroll
  for (int i = 0; i < 8; ++i) {
    if (below.holds(at.y, quad.tap_y) && below.holds(at.x, quad.column_of(i / 2))) {
      own[(8 * index + i) * kGroup] = keep * before[i] + factor * sums[i];
    }
  }
  if (index > 0) return;
#pragma unroll
  for (int half = 0; half < 2; ++half) {
    float& bias = own[below.inputs() * kWeightStep + half * kGroup];
    bias = keep * bias + rate * totals[half];
  }
}

/// A thread has two neighbouring neurons below, for one picture, and gathers from the fields that
/// hold them: the one between, and one to either side, in two rows.
__global__ void __launch_bounds__(kGroup* kNeuronBlockRows)
    backpropagate_neurons(const Layer below, const Layer above, const float* weights, int count) {
  const int x = static_cast<int>(blockIdx.x / below.hidden * kGroup + threadIdx.x);
  const int map = static_cast<int>(blockIdx.x % below.hidden);
  const int picture = thread_row();
  const int y = static_cast<int>(blockIdx.z);
  if (x >= above.side || picture >= count) return;
  const Connections connections = between(below, above);

  // At an end of the row, the thread's own field stands in: its weight there is zero.
  const int left = max(x - 1, 0);
  const int right = min(x + 1, above.side - 1);
  const int left_tap = x > 0 ? kField - 1 : 0;
  const int right_tap = x < right ? 0 : kField - 1;
  float even = 0;
  float odd = 0;
  for (int tap_y = (y + 1) % 2; tap_y < kField; tap_y += 2) {
    const int y_above = (y + 1 - tap_y) / 2;
    if (y_above < 0 || y_above >= above.side) continue;
    const float* row = weights + below.input(below.colors + map, tap_y * kField) * kWeightStep;
    const float* of_left = row + connections.first(0, left, y_above) + left_tap * kWeightStep;
    const float* of_middle = row + connections.first(0, x, y_above) + kWeightStep;
    const float* of_right = row + connections.first(0, right, y_above) + right_tap * kWeightStep;
    const float* errors = above.error_row(picture, 0, y_above);
#pragma unroll 4
    for (int source = 0; source < above.hidden; ++source, errors += above.error_map_step()) {
      const int at = source / 2 * connections.pair_weights() + source % 2 * kGroup;
      const float error = __ldg(errors + x);
      even += __ldg(of_middle + at) * error + __ldg(of_left + at) * __ldg(errors + left);
      odd += __ldg(of_middle + at + kWeightStep) * error +
             __ldg(of_right + at) * __ldg(errors + right);
    }
  }
  float* out = below.error_row(picture, map, y) + 2 * x;
  out[0] = even * lcnp::slope_at(below.at(picture, below.colors + map, 2 * x, y));
  out[1] = odd * lcnp::slope_at(below.at(picture, below.colors + map, 2 * x + 1, y));
}

}  // namespace

void propagate_up(cudaStream_t stream, const Layer& below, const Layer& above, const float* weights,
                  int count) {
  const dim3 blocks(unit_count(above), ceil_div(count, kTiles * kSlices));
  const dim3 threads(kGroup, kTiles, kSlices);
  activate_neurons<<<blocks, threads, 0, stream>>>(below, above, weights, count);
}

void propagate_down(cudaStream_t stream, const Layer& below, const Layer& above,
                    const float* weights, int count) {
  const dim3 blocks(above.groups() * below.hidden, ceil_div(count, kNeuronBlockRows), below.side);
  backpropagate_neurons<<<blocks, dim3(kGroup, kNeuronBlockRows), 0, stream>>>(below, above,
                                                                               weights, count);
}

void adjust_weights(cudaStream_t stream, const Layer& below, const Layer& above, float* weights,
                    int count, float rate, float keep) {
  const int blocks = ceil_div(unit_count(above) * (below.inputs() / 4), kNeuronBlockRows);
  const dim3 threads(kGroup, kNeuronBlockRows);
  adjust_neurons<<<blocks, threads, 0, stream>>>(below, above, weights, count, rate, keep);
}

}  // namespace pulvinar::kernels::cuda
