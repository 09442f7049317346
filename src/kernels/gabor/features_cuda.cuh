#pragma once

#include "kernels/cuda/launch.cuh"
#include "kernels/gabor/design.h"

namespace pulvinar::kernels::cuda {

/// The filters' complex responses, frame by frame.
struct GaborResponses {
  Planes<float2> coarse;
  Planes<float2> fine;
};

inline constexpr int kFeatureTileWidth = kWarp;
inline constexpr int kFeatureTileHeight = 16;

struct TileSummary {
  float maximum;
  float sum;
};

/// Each filter's map after the interactions, at half size, and a summary of each of its tiles.
struct FeatureMaps {
  Planes<float> values;
  Planes<TileSummary> summaries;
  gabor::Normalisation* normalisations;
};

/// Writes the values and their summaries.
void interact(cudaStream_t stream, const GaborResponses& responses, const FeatureMaps& features);

/// Writes the normalisations, and the sum of each frame's normalised maps.
void normalise_and_sum(cudaStream_t stream, const FeatureMaps& features, Planes<float> maps);

}  // namespace pulvinar::kernels::cuda
