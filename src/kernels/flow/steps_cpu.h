#pragma once

#include <array>

#include "kernels/cpu/plane.h"
#include "kernels/flow/design.h"
#include "kernels/flow/shots.h"

namespace pulvinar::kernels::cpu {

/// To the right, and down.
using FlowField = std::array<Plane, 2>;

/// The real and then the imaginary part of each orientation, on a level's subband grid.
using Subbands = std::array<Plane, std::size_t{2} * flow::kOrientations>;

void build_pyramid(const flow::Design& design, ImageView<const float> luma, float* prepared);

/// `scratch` is as large as a thumbnail.
flow::Pan find_pan(ImageView<const float> from, ImageView<const float> to, const Plane& scratch);

/// Samples `image` where `field` points. The field has a column for each pixel, and a row for
/// every `2 * kFlowGridStep` rows.
void warp(ImageView<const float> image, const FlowField& field, ImageView<float> warped);

/// `image` has rows of whole vectors, and is taken as zero outside.
void filter_subbands(const flow::GaborTaps& taps, ImageView<const float> image,
                     const Subbands& subbands);

/// Adds to `field` the motion that remains between two frames' subbands.
flow::Agreement refine_flow(const flow::Waves& waves, const Subbands& from, const Subbands& to,
                            const FlowField& field);

void smooth_flow(const Taps<flow::kSmoothingRadius>& taps, ImageView<const float> rough,
                 ImageView<float> smooth);

}  // namespace pulvinar::kernels::cpu
