#pragma once

#include "kernels/cuda/launch.cuh"
#include "kernels/flow/design.h"
#include "kernels/flow/shots.h"

// Flow fields are two planes a pair. Subbands are twelve: six of each frame.
namespace pulvinar::kernels::cuda {

/// What is known of whether a pair is a cut.
struct CutEvidence {
  flow::Pan pan;
  flow::Agreement agreement;
};

void build_pyramids(cudaStream_t stream, const flow::Design& design, Planes<const float> luma,
                    const PerFrame<float*>& prepared);

/// Writes each pan as a field of one point, and starts the evidence.
void find_pans(cudaStream_t stream, const flow::Level& coarsest, const PerFrame<FramePair>& pairs,
               Planes<float> fields, CutEvidence* evidence);

void decide_cuts(cudaStream_t stream, const CutEvidence* evidence, int count, std::uint8_t* cuts);

/// Samples each pair's second frame where the coarser level's field points.
void warp(cudaStream_t stream, const flow::Level& level, const PerFrame<FramePair>& pairs,
          Planes<const float> coarser, Planes<float> warped);

void filter_subbands(cudaStream_t stream, const flow::GaborTaps& taps, const flow::Level& level,
                     const PerFrame<FramePair>& pairs, Planes<const float> warped,
                     Planes<float2> subbands);

/// The coarser field plus the motion that remains. Adds to `evidence` unless it is null.
void refine_flow(cudaStream_t stream, const flow::Waves& waves, Planes<const float2> subbands,
                 Planes<const float> coarser, Planes<float> rough, CutEvidence* evidence);

void smooth_flow(cudaStream_t stream, const Taps<flow::kSmoothingRadius>& taps,
                 Planes<const float> rough, Planes<float> smooth);

}  // namespace pulvinar::kernels::cuda
