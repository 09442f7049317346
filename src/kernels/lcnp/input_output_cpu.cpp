// The pyramid's input maps, and the sums of its output layer.

#include <span>
#include <vector>

#include "kernels/cpu/parallel.h"
#include "kernels/lcnp/steps_cpu.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/lcnp/input_output_cpu.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pulvinar::kernels::cpu::HWY_NAMESPACE {
namespace {

using lcnp::Layer;

/// Rows of one input plane at the picture's height and the lowest layer's width and order.
ImageView<float> stretch_rows(const Layer& lowest, const std::array<float, 4>& factors,
                              Planes<const std::uint8_t> colors, std::span<const Between> columns) {
  const auto [width, height] = colors.size;
  const ImageView<float> rows = scratch_rows(std::max(lowest.picture_step(), width), height + 1);
  float* mixed = rows.row(height);
  for (int y = 0; y < height; ++y) {
    std::fill_n(mixed, width, factors[3]);
    for (int color = 0; color < colors.count; ++color) {
      const std::uint8_t* pixels = colors[color].row(y);
      const float factor = factors[color];
      for (int x = 0; x < width; ++x) mixed[x] += factor * static_cast<float>(pixels[x]);
    }
    std::fill_n(rows.row(y), lowest.picture_step(), 0.0F);
    for (int parity = 0; parity < 2; ++parity) {
      float* out = rows.row(y) + lowest.column(parity);
      for (int x = parity; x < lowest.side; x += 2) {
        const Between& column = columns[x];
        *out++ = kernels::mix(mixed[column.before], mixed[column.after], column.share);
      }
    }
  }
  return rows;
}

void repeat_border(const Layer layer, int picture, int plane) {
  const int side = layer.side;
  for (int y = 0; y < side; ++y) {
    layer.at(picture, plane, side, y) = layer.at(picture, plane, side - 1, y);
  }
  std::copy_n(layer.row(picture, plane, side - 1), layer.picture_step(),
              layer.row(picture, plane, side));
}

void halve_row(const Layer& below, const Layer& above, const float* upper, float* out) {
  const float* lower = upper + below.row_step();
  const int odd = below.half_pitch();
  for (int x = 0; 2 * x < above.side; x += lanes()) {
    std::array<float, 2 * kMaxLanes> means;
    for (int i = 0; i < 2 * lanes(); i += lanes()) {
      const int at = 2 * x + i;
      const Vector sum = hn::Add(hn::Add(load(upper + at), load(upper + odd + at)),
                                 hn::Add(load(lower + at), load(lower + odd + at)));
      store(hn::Mul(sum, splat(0.25F)), means.data() + i);
    }
    Vector evens;
    Vector odds;
    hn::LoadInterleaved2(Floats(), means.data(), evens, odds);
    store(evens, out + x);
    store(odds, out + above.half_pitch() + x);
  }
}

void encode_picture(std::span<const Layer> layers, const lcnp::Encoding& encoding,
                    Planes<const std::uint8_t> colors, const lcnp::BatchSample& sample,
                    int picture) {
  const Layer lowest = layers[0];
  thread_local std::vector<Between> columns;
  columns.clear();
  for (int x = 0; x < lowest.side; ++x) {
    columns.push_back(lcnp::source_of(x, lowest.side, sample.shift_x, colors.size.width));
  }
  for (int input = 0; input < lowest.input_planes(); ++input) {
    const ImageView<float> rows = stretch_rows(lowest, encoding.mix[input], colors, columns);
    for (int y = 0; y < lowest.side; ++y) {
      const Between row = lcnp::source_of(y, lowest.side, sample.shift_y, colors.size.height);
      float* out = lowest.row(picture, lowest.input_plane(input), y);
      for (const int half : {0, lowest.half_pitch()}) {
        for (int x = half; 2 * (x - half) < lowest.side; x += lanes()) {
          store(
              mix(load(rows.row(row.before) + x), load(rows.row(row.after) + x), splat(row.share)),
              out + x);
        }
      }
    }
    for (std::size_t index = 1; index < layers.size(); ++index) {
      const Layer below = layers[index - 1];
      const Layer above = layers[index];
      for (int y = 0; y < above.side; ++y) {
        halve_row(below, above, below.row(picture, below.input_plane(input), 2 * y),
                  above.row(picture, above.input_plane(input), y));
      }
    }
  }
  for (const Layer& layer : layers) repeat_border(layer, picture, layer.grey_plane());
}

float multiply_rows(const float* first, const float* second, int length) {
  Vector sum = splat(0);
  for (int i = 0; i < length; i += lanes())
    sum = hn::MulAdd(load(first + i), load(second + i), sum);
  return sum_of(sum);
}

void combine_rows(float* sums, int length, float keep, const Rows& rows, const float* factors) {
  for (int i = 0; i < length; i += lanes()) {
    Vector sum = splat(0);
    for (int row = 0; row < rows.count; ++row) {
      sum = hn::MulAdd(splat(factors[row]), load(rows.data + row * rows.pitch + i), sum);
    }
    store(hn::MulAdd(splat(keep), load(sums + i), sum), sums + i);
  }
}

}  // namespace
}  // namespace pulvinar::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pulvinar::kernels::cpu {
namespace {

HWY_EXPORT(encode_picture);
HWY_EXPORT(multiply_rows);
HWY_EXPORT(combine_rows);

}  // namespace

void encode_pictures(const lcnp::Activity& activity, const lcnp::Encoding& encoding,
                     Planes<const std::uint8_t> pictures, const lcnp::BatchSample* samples,
                     int count) {
  const lcnp::Layer& lowest = activity.layers[0];
  for_each_index(count, lowest.side * lowest.side * lowest.input_planes(), [&](int picture) {
    const lcnp::BatchSample& sample = samples[picture];
    const auto colors = pictures.slice(sample.picture * lowest.colors, lowest.colors);
    HWY_DYNAMIC_DISPATCH(encode_picture)(activity.layers, encoding, colors, sample, picture);
  });
}

float dot_product(const float* first, const float* second, int length) {
  return HWY_DYNAMIC_DISPATCH(multiply_rows)(first, second, length);
}

void add_rows(float* sums, int length, float keep, const Rows& rows, const float* factors) {
  HWY_DYNAMIC_DISPATCH(combine_rows)(sums, length, keep, rows, factors);
}

}  // namespace pulvinar::kernels::cpu
#endif
