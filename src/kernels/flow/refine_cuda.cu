#include "kernels/flow/steps_cuda.cuh"
#include "kernels/sampling.h"

namespace pulvinar::kernels::cuda {
namespace {

constexpr int kRefineWarps = 4;

/// The constraint `dx u + dy v + dt = 0`.
struct Equation {
  float dx;
  float dy;
  float dt;
};

using Equations = Equation[2 * flow::kOrientations];

__device__ float2 mean_at(const float2* from, const float2* to, int offset) {
  const float2 a = __ldg(from + offset);
  const float2 b = __ldg(to + offset);
  return {0.5F * (a.x + b.x), 0.5F * (a.y + b.y)};
}

__device__ float2 derivative(const float2* from, const float2* to, int step,
                             const flow::Wave& wave) {
  const float2 before = mean_at(from, to, -step);
  const float2 here = mean_at(from, to, 0);
  const float2 after = mean_at(from, to, step);
  return {wave.cosine * (after.x - before.x) -
              (wave.frequency * here.y - wave.sine * (after.y + before.y)),
          wave.cosine * (after.y - before.y) +
              (wave.frequency * here.x - wave.sine * (after.x + before.x))};
}

/// Returns one point's share of the agreement.
__device__ flow::Agreement set_up(const flow::Waves& waves, Planes<const float2> subbands, int x,
                                  int y, Equations& equations) {
  float energy = 0;
  float change = 0;
#pragma unroll
  for (int i = 0; i < flow::kOrientations; ++i) {
    const float2* from = &subbands[i](x + 1, y + 1);
    const float2* to = &subbands[flow::kOrientations + i](x + 1, y + 1);
    const float2 dx = derivative(from, to, 1, waves.across[i]);
    const float2 dy = derivative(from, to, subbands.size.width, waves.down[i]);
    const float2 a = __ldg(from);
    const float2 b = __ldg(to);
    const float2 dt{b.x - a.x, b.y - a.y};
    equations[2 * i] = {dx.x, dy.x, dt.x};
    equations[2 * i + 1] = {dx.y, dy.y, dt.y};
    energy += 0.5F * (a.x * a.x + a.y * a.y + b.x * b.x + b.y * b.y);
    change += dt.x * dt.x + dt.y * dt.y;
  }
  const bool textured = energy > flow::kLeastTexture;
  return {textured, textured && change < energy};
}

/// Least squares, reweighted by Tukey's biweight.
__device__ float2 solve_flow(const Equations& equations) {
  float2 step{};
#pragma unroll
  for (int pass = 0; pass < flow::kTukeyPasses; ++pass) {
    float xx = flow::kRegularisation;
    float yy = flow::kRegularisation;
    float xy = 0;
    float xt = 0;
    float yt = 0;
#pragma unroll
    for (const Equation& e : equations) {
      const float residual = (e.dx * step.x + e.dy * step.y + e.dt) * (1 / flow::kTukeyLimit);
      const float root = pass == 0 ? 1 : fmaxf(1 - residual * residual, 0);
      const float dx = root * root * e.dx;
      const float dy = root * root * e.dy;
      xx += dx * e.dx;
      xy += dx * e.dy;
      yy += dy * e.dy;
      xt += dx * e.dt;
      yt += dy * e.dt;
    }
    const float inverse = 1 / (xx * yy - xy * xy);
    step = {(xy * yt - yy * xt) * inverse, (xy * xt - xx * yt) * inverse};
  }
  const bool credible = step.x * step.x + step.y * step.y < flow::kLongestStep * flow::kLongestStep;
  return credible ? step : float2{};
}

/// One thread per point of the grid.
__global__ void __launch_bounds__(kWarp* kRefineWarps)
    refine_fields(const __grid_constant__ flow::Waves waves, Planes<const float2> subbands,
                  Planes<const float> coarser, Planes<float> rough, CutEvidence* evidence) {
  const int x = thread_column();
  const int y = thread_row();
  const int pair = blockIdx.z;
  flow::Agreement agreement;
  if (x < rough.size.width && y < rough.size.height) {
    Equations equations;
    agreement =
        set_up(waves, subbands.slice(pair * 2 * flow::kOrientations, 2 * flow::kOrientations), x, y,
               equations);
    const float2 step = solve_flow(equations);
    const auto prior = [&](int axis) {
      return 2 * sample_bilinear(coarser[2 * pair + axis], 0.5F * static_cast<float>(x),
                                 0.5F * static_cast<float>(y));
    };
    rough[2 * pair](x, y) = prior(0) + step.x;
    rough[2 * pair + 1](x, y) = prior(1) + step.y;
  }
  if (evidence == nullptr) return;
  const int textured = __syncthreads_count(agreement.textured);
  const int explained = __syncthreads_count(agreement.explained);
  if (threadIdx.x == 0 && threadIdx.y == 0) {
    atomicAdd(&evidence[pair].agreement.textured, textured);
    atomicAdd(&evidence[pair].agreement.explained, explained);
  }
}

}  // namespace

void refine_flow(cudaStream_t stream, const flow::Waves& waves, Planes<const float2> subbands,
                 Planes<const float> coarser, Planes<float> rough, CutEvidence* evidence) {
  refine_fields<<<tiles(rough.size, kWarp, kRefineWarps, rough.count / 2),
                  dim3(kWarp, kRefineWarps), 0, stream>>>(waves, subbands, coarser, rough,
                                                          evidence);
}

}  // namespace pulvinar::kernels::cuda
