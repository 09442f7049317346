// A vector holds neighbouring neurons of a row. No weight is shared, so no sum crosses its lanes,
// and each weight, once loaded, serves several pictures.

#include <span>
#include <vector>

#include "kernels/cpu/parallel.h"
#include "kernels/lcnp/prefetch_cpu.h"
#include "kernels/lcnp/steps_cpu.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/lcnp/connections_cpu.cpp"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>

#include "kernels/cpu/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pulvinar::kernels::cpu::HWY_NAMESPACE {
namespace {

using lcnp::kField;
using lcnp::kGroup;
using lcnp::kQuadWeights;
using lcnp::kWeightStep;
using lcnp::Layer;
using lcnp::NextRows;
using lcnp::prefetch_beyond;
using lcnp::Quad;

/// As many as leave their sums in registers.
constexpr int kTilePictures = HWY_MAX_BYTES >= 64 ? 8 : 4;

/// Left to itself, GCC loads a vector again for each use, and half of these span two cache lines.
HWY_INLINE Vector load_once(const float* from) {
  Vector values = load(from);
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  asm("" : "+v"(values.raw));
#endif
  return values;
}

/// `at` is the quad's row, moved on to a picture and a neuron.
template <bool Edges>
HWY_INLINE void load_inputs(const Quad& quad, const float* at, Vector (&inputs)[4]) {
  const Vector a = load_once(at + quad.offsets[0]);
  const Vector b = load_once(at + quad.offsets[1]);
  const Vector c = load_once(at + (Edges ? quad.offsets[2] : quad.offsets[0] + 1));
  const Vector d = load_once(at + (Edges ? quad.offsets[3] : quad.offsets[1] + 1));
  inputs[0] = Edges ? hn::Abs(hn::Sub(b, a)) : a;
  inputs[1] = Edges ? hn::Abs(hn::Sub(c, a)) : b;
  inputs[2] = Edges ? hn::Abs(hn::Sub(d, a)) : c;
  inputs[3] = Edges ? hn::Abs(hn::Sub(b, c)) : d;
}

/// The calling thread's, until its next call.
std::span<const Quad> quads_of_row(const Layer& below, int y) {
  thread_local std::vector<Quad> quads;
  quads.clear();
  for (int index = 0; index < below.inputs() / 4; ++index) quads.emplace_back(below, index, y);
  return quads;
}

template <bool Edges>
HWY_INLINE void add_quad(const Layer& below, const Quad& quad, int start, const float* weights,
                         Vector (&sums)[kTilePictures][2]) {
  Vector factors[8];
#pragma GCC unroll 8
  for (int i = 0; i < 8; ++i) {
    factors[i] = load(weights + i * kGroup);
    if (Edges) factors[i] = hn::Mul(factors[i], splat(below.edge_gain));
  }
  const float* at = quad.row + start;
  const std::ptrdiff_t step = below.picture_step();
#pragma GCC unroll 8
  for (int picture = 0; picture < kTilePictures; ++picture, at += step) {
    Vector inputs[4];
    load_inputs<Edges>(quad, at, inputs);
#pragma GCC unroll 8
    for (int i = 0; i < 8; ++i) {
      sums[picture][i % 2] = hn::MulAdd(factors[i], inputs[i / 2], sums[picture][i % 2]);
    }
  }
}

/// Sums a vector of neurons in a pair of maps for a tile of pictures, into a row of `out` for each.
void sum_tile(const Layer below, std::span<const Quad> quads, int start, const float* weights,
              NextRows& ahead, float* out, std::ptrdiff_t out_pitch) {
  Vector sums[kTilePictures][2];
#pragma GCC unroll 16
  for (int i = 0; i < 2 * kTilePictures; ++i) {
    sums[i / 2][i % 2] = load(weights + below.inputs() * kWeightStep + i % 2 * kGroup);
  }
  std::size_t next = 0;
  for (; !quads[next].edges; ++next, weights += kQuadWeights) {
    prefetch_beyond(weights);
    ahead.fetch_some();
    add_quad<false>(below, quads[next], start, weights, sums);
  }
  for (; next < quads.size(); ++next, weights += kQuadWeights) {
    prefetch_beyond(weights);
    ahead.fetch_some();
    add_quad<true>(below, quads[next], start, weights, sums);
  }
#pragma GCC unroll 16
  for (int i = 0; i < 2 * kTilePictures; ++i) store(sums[i / 2][i % 2], out + i * out_pitch);
}

void activate_row(const Layer below, const Layer above, const float* weights, int count, int y) {
  const lcnp::Connections connections = between(below, above);
  const std::span<const Quad> quads = quads_of_row(below, y);
  NextRows ahead(below, y);
  const int padded = round_up(count, kTilePictures);
  const ImageView<float> sums = scratch_rows(above.side + kGroup, above.hidden * padded);
  for (int x = 0; x < above.side; x += lanes()) {
    for (int map = 0; map < above.hidden; map += 2) {
      for (int picture = 0; picture < count; picture += kTilePictures) {
        sum_tile(below, quads, picture * below.picture_step() + x,
                 weights + connections.first(map, x, y), ahead,
                 sums.row(map * padded + 2 * picture) + x, sums.stride);
      }
    }
  }
  for (int map = 0; map < above.hidden; ++map) {
    for (int picture = 0; picture < count; ++picture) {
      const float* row = sums.row(map / 2 * 2 * padded + 2 * picture + map % 2);
      float* out = above.row(picture, above.colors + map, y);
      for (int x = 0; 2 * x < above.side; x += lanes()) {
        Vector even;
        Vector odd;
        hn::LoadInterleaved2(Floats(), row + 2 * x, even, odd);
        // Past the row's end, the scratch may hold anything.
        even = keep_first((above.side + 1) / 2 - x, even);
        odd = keep_first(above.side / 2 - x, odd);
        store(hn::Tanh(Floats(), even), out + x);
        store(hn::Tanh(Floats(), odd), out + above.half_pitch() + x);
      }
    }
  }
}

/// A vector of neurons in a pair of maps, which is being adjusted.
struct Adjustment {
  const float* errors;
  std::ptrdiff_t error_pitch;
  std::ptrdiff_t second_map;
  std::ptrdiff_t picture_step;
  int x;
  int count;
  float keep;
  float rates[kField][kMaxLanes];  ///< For each column of the field; zero where it is outside.
};

template <bool Edges>
HWY_INLINE void adjust_quad(const Adjustment& work, const Quad& quad, float gain, float* weights) {
  Vector sums[8];
#pragma GCC unroll 8
  for (Vector& sum : sums) sum = splat(0);
  const float* at = quad.row + work.x;
  const float* errors = work.errors;
  for (int picture = 0; picture < work.count; ++picture) {
    Vector inputs[4];
    load_inputs<Edges>(quad, at, inputs);
    const Vector pair[2]{load(errors), load(errors + work.second_map)};
#pragma GCC unroll 8
    for (int i = 0; i < 8; ++i) sums[i] = hn::MulAdd(pair[i % 2], inputs[i / 2], sums[i]);
    at += work.picture_step;
    errors += work.error_pitch;
  }
  const Vector keep = splat(work.keep);
#pragma GCC unroll 8
  for (int i = 0; i < 8; ++i) {
    const Vector rate = hn::Mul(splat(gain), load(work.rates[Edges ? quad.tap_x : i / 2]));
    float* weight = weights + i * kGroup;
    store(hn::MulAdd(rate, sums[i], hn::Mul(keep, load(weight))), weight);
  }
}

void adjust_row(const Layer below, const Layer above, float* weights, int count, float rate,
                float keep, int y) {
  const lcnp::Connections connections = between(below, above);
  const std::span<const Quad> quads = quads_of_row(below, y);
  NextRows ahead(below, y);
  Adjustment work{
      nullptr, above.error_pitch(), above.error_map_step(), below.picture_step(), 0, count, keep,
      {}};
  for (int x = 0; x < above.side; x += lanes()) {
    work.x = x;
    for (int tap = 0; tap < kField; ++tap) {
      for (int i = 0; i < lanes(); ++i) work.rates[tap][i] = below.holds(x + i, tap) ? rate : 0;
    }
    for (int map = 0; map < above.hidden; map += 2) {
      work.errors = above.error_row(0, map, y) + x;
      float* next = weights + connections.first(map, x, y);
      for (const Quad& quad : quads) {
        prefetch_beyond(next);
        ahead.fetch_some();
        if (below.holds(y, quad.tap_y)) {
          quad.edges ? adjust_quad<true>(work, quad, below.edge_gain, next)
                     : adjust_quad<false>(work, quad, 1, next);
        }
        next += kQuadWeights;
      }
      for (int half = 0; half < 2; ++half, next += kGroup) {
        Vector sum = splat(0);
        for (int picture = 0; picture < count; ++picture) {
          sum = hn::Add(sum, load(above.error_row(picture, map + half, y) + x));
        }
        store(hn::MulAdd(splat(rate), sum, hn::Mul(splat(keep), load(next))), next);
      }
    }
  }
}

constexpr int kBackwardPictures = kTilePictures / 2;

/// The error that a vector of neurons above propagates through each column of its fields to row `y`
/// of a map below, for a few pictures. `out` has a row for each column of each picture.
void backpropagate_tile(const Layer below, const Layer above, const float* weights, int map,
                        int picture, int x, int y, float* out, std::ptrdiff_t out_pitch) {
  const lcnp::Connections connections = between(below, above);
  Vector sums[kBackwardPictures * kField];
#pragma GCC unroll 16
  for (Vector& sum : sums) sum = splat(0);
  for (int tap_y = (y + 1) % 2; tap_y < kField; tap_y += 2) {
    const int y_above = (y + 1 - tap_y) / 2;
    if (y_above < 0 || y_above >= above.side) continue;
    const int input = below.input(below.colors + map, tap_y * kField);
    const float* first = weights + connections.first(0, x, y_above) + input * kWeightStep;
    const float* errors = above.error_row(picture, 0, y_above) + x;
    for (int source = 0; source < above.hidden; ++source, errors += above.error_map_step()) {
      const float* row = first + source / 2 * connections.pair_weights() + source % 2 * kGroup;
      // The tiles of a mini-batch each fetch a part of what the next row needs.
      if (y_above + 1 < above.side) {
        const int column = picture / kBackwardPictures % kField;
        __builtin_prefetch(row + connections.first(0, 0, 1) + column * kWeightStep, 0, 2);
      }
#pragma GCC unroll 16
      for (int i = 0; i < kBackwardPictures * kField; ++i) {
        sums[i] = hn::MulAdd(load(row + i % kField * kWeightStep),
                             load(errors + i / kField * above.error_pitch()), sums[i]);
      }
    }
  }
#pragma GCC unroll 16
  for (int i = 0; i < kBackwardPictures * kField; ++i) store(sums[i], out + i * out_pitch);
}

void backpropagate_row(const Layer below, const Layer above, const float* weights, int count,
                       int y) {
  const ImageView<float> sent =
      scratch_rows(above.side, kField * round_up(count, kBackwardPictures));
  const int end = round_up(above.side, lanes());
  const auto times_slope = [](Vector sum, Vector value) {
    return hn::Mul(sum, hn::NegMulAdd(value, value, splat(1)));
  };
  for (int map = 0; map < below.hidden; ++map) {
    for (int x = 0; x < end; x += lanes()) {
      for (int picture = 0; picture < count; picture += kBackwardPictures) {
        for (int i = picture; i < picture + kBackwardPictures; ++i) {
          prefetch_neurons(below, i, map, x, y);
        }
        backpropagate_tile(below, above, weights, map, picture, x, y,
                           sent.row(kField * picture) + x, sent.stride);
      }
    }
    for (int picture = 0; picture < count; ++picture) {
      const auto tap = [&](int column) { return sent.row(kField * picture + column); };
      tap(0)[end] = tap(3)[-1] = 0;
      const float* values = below.row(picture, below.colors + map, y);
      for (int x = 0; x < end; x += lanes()) {
        const Vector even = hn::Add(load(tap(1) + x), load(tap(3) + x - 1));
        const Vector odd = hn::Add(load(tap(2) + x), load(tap(0) + x + 1));
        hn::StoreInterleaved2(times_slope(even, load(values + x)),
                              times_slope(odd, load(values + below.half_pitch() + x)), Floats(),
                              below.error_row(picture, map, y) + 2 * x);
      }
    }
  }
}

}  // namespace
}  // namespace pulvinar::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pulvinar::kernels::cpu {
namespace {

HWY_EXPORT(activate_row);
HWY_EXPORT(adjust_row);
HWY_EXPORT(backpropagate_row);

/// What a row above costs, in the pixels that the parallel loops count.
std::ptrdiff_t row_cost(const lcnp::Layer& below, const lcnp::Layer& above, int count) {
  return std::ptrdiff_t{above.side} * above.hidden * below.maps() * count;
}

}  // namespace

void propagate_up(const lcnp::Layer& below, const lcnp::Layer& above, const float* weights,
                  int count) {
  for_each_index(above.side, row_cost(below, above, count), [&](int y) {
    HWY_DYNAMIC_DISPATCH(activate_row)(below, above, weights, count, y);
  });
}

void propagate_down(const lcnp::Layer& below, const lcnp::Layer& above, const float* weights,
                    int count) {
  for_each_index(below.side, row_cost(below, above, count) / 2, [&](int y) {
    HWY_DYNAMIC_DISPATCH(backpropagate_row)(below, above, weights, count, y);
  });
}

void adjust_weights(const lcnp::Layer& below, const lcnp::Layer& above, float* weights, int count,
                    float rate, float keep) {
  for_each_index(above.side, row_cost(below, above, count), [&](int y) {
    HWY_DYNAMIC_DISPATCH(adjust_row)(below, above, weights, count, rate, keep, y);
  });
}

}  // namespace pulvinar::kernels::cpu
#endif
