#pragma once

#include "kernels/cuda/launch.cuh"
#include "kernels/lcnp/activity.h"

// In these, `weights` are those from `below` to `above`. None waits or checks its launch.
namespace pulvinar::kernels::cuda {

/// Sets the hidden activations above.
void propagate_up(cudaStream_t stream, const lcnp::Layer& below, const lcnp::Layer& above,
                  const float* weights, int count);

/// Sets the errors below.
void propagate_down(cudaStream_t stream, const lcnp::Layer& below, const lcnp::Layer& above,
                    const float* weights, int count);

void adjust_weights(cudaStream_t stream, const lcnp::Layer& below, const lcnp::Layer& above,
                    float* weights, int count, float rate, float keep);

}  // namespace pulvinar::kernels::cuda
