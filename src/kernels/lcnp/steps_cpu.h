#pragma once

#include <cstdint>

#include "kernels/lcnp/activity.h"

namespace pulvinar::kernels::cpu {

/// Fills the input maps of every layer.
void encode_pictures(const lcnp::Activity& activity, const lcnp::Encoding& encoding,
                     Planes<const std::uint8_t> pictures, const lcnp::BatchSample* samples,
                     int count);

// In these, `weights` are those from `below` to `above`.

/// Sets the hidden activations above.
void propagate_up(const lcnp::Layer& below, const lcnp::Layer& above, const float* weights,
                  int count);

/// Sets the errors below.
void propagate_down(const lcnp::Layer& below, const lcnp::Layer& above, const float* weights,
                    int count);

void adjust_weights(const lcnp::Layer& below, const lcnp::Layer& above, float* weights, int count,
                    float rate, float keep);

/// Floats in rows that are `pitch` apart.
struct Rows {
  const float* data;
  std::ptrdiff_t pitch;
  int count;
};

// In these, `length` is a multiple of a group.

float dot_product(const float* first, const float* second, int length);

/// Makes `sums` into `keep` times themselves, plus each of the rows times its factor.
void add_rows(float* sums, int length, float keep, const Rows& rows, const float* factors);

}  // namespace pulvinar::kernels::cpu
