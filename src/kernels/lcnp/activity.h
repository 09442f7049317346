#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "devices/device.h"
#include "kernels/lcnp/design.h"
#include "kernels/lcnp/neural_pyramid.h"
#include "kernels/sampling.h"

// What a pyramid holds of a mini-batch, in the same order on every back end.
namespace pulvinar::kernels::lcnp {

/// Kernels may run on to a multiple of so many pictures.
inline constexpr int kPictureMultiple = 8;

/// The activations and errors of a layer. A row of activations has its even columns, then its odd
/// ones, so that one tap of neighbouring neurons is contiguous. Rows and columns have margins from
/// -1 to a group beyond the end, whose contents are finite.
struct Layer : LayerShape {
  int capacity = 0;
  float edge_gain = 1;
  float* values = nullptr;
  float* errors = nullptr;  ///< By how much each hidden neuron's sum should rise. Margins are zero.

  [[nodiscard]] constexpr int input_planes() const { return colors == 1 ? 1 : colors + 1; }
  [[nodiscard]] constexpr int planes() const { return input_planes() + hidden; }

  /// Where a row of the Encoding's mix goes. A grey of its own follows the stored maps.
  [[nodiscard]] constexpr int input_plane(int row) const {
    return row < colors ? row : stored_maps();
  }

  /// Its last row and column are repeated in the margin, so they have no edge beyond them.
  [[nodiscard]] constexpr int grey_plane() const { return input_plane(input_planes() - 1); }

  [[nodiscard]] constexpr int half_pitch() const {
    return round_up((side + 1) / 2, kGroup) + kGroup;
  }
  [[nodiscard]] constexpr int picture_step() const { return 2 * half_pitch(); }
  [[nodiscard]] constexpr int row_step() const { return capacity * picture_step(); }
  [[nodiscard]] constexpr int column(int x) const { return (x & 1) * half_pitch() + (x >> 1); }

  [[nodiscard]] constexpr std::ptrdiff_t row_index(int plane, int y) const {
    return std::ptrdiff_t{plane * (side + 3) + y + 1} * row_step();
  }

  [[nodiscard]] constexpr float* row(int picture, int plane, int y) const {
    return values + row_index(plane, y) + picture * picture_step();
  }

  [[nodiscard]] constexpr float& at(int picture, int plane, int x, int y) const {
    return row(picture, plane, y)[column(x)];
  }

  [[nodiscard]] constexpr int error_pitch() const { return round_up(side, 2 * kGroup) + kGroup; }
  [[nodiscard]] constexpr int error_map_step() const { return capacity * error_pitch(); }

  [[nodiscard]] constexpr float* error_row(int picture, int map, int y) const {
    return errors + std::ptrdiff_t{y * hidden + map} * error_map_step() + picture * error_pitch();
  }
};

constexpr Connections between(const LayerShape& below, const LayerShape& above) {
  return {below, above};
}

/// Where four inputs come from, for the first picture and the first neuron of a row above.
struct Quad {
  constexpr Quad(const Layer& below, int index, int y_above)
      : edges(index >= below.stored_maps() * kField) {
    const int tap = edges ? index - below.stored_maps() * kField : index % kField * kField;
    tap_x = tap % kField;
    tap_y = tap / kField;
    row = below.row(0, edges ? below.grey_plane() : index / kField, 2 * y_above + tap_y - 1);
    const int left = below.column(tap_x - 1);
    const int right = below.column(tap_x);
    const int onward = edges ? below.row_step() : 1;  // One row down, or two columns on.
    offsets = {left, right, left + onward, right + onward};
  }

  /// The column of the field that input `i` is in.
  [[nodiscard]] constexpr int column_of(int i) const { return edges ? tap_x : i; }

  bool edges;  ///< Then the loads are a 2x2 square of grey, and else they are the inputs.
  int tap_x = 0;
  int tap_y = 0;
  const float* row = nullptr;
  std::array<int, 4> offsets{};
};

/// The paper's four edge filters, without their gain.
constexpr std::array<float, 4> edges_of(const std::array<float, 4>& square) {
  const auto distance = [](float a, float b) { return __builtin_fabsf(a - b); };
  return {distance(square[1], square[0]), distance(square[2], square[0]),
          distance(square[3], square[0]), distance(square[1], square[2])};
}

/// Where in a picture of `length` a row or column of the lowest layer looks.
constexpr Between source_of(int index, int side, float shift, int length) {
  const float share = (static_cast<float>(index) + 0.5F) / static_cast<float>(side) - shift;
  return {share * static_cast<float>(length) - 0.5F, length};
}

/// The derivative of tanh, from its value.
constexpr float slope_at(float value) {
  return 1 - value * value;
}

constexpr float output_error(Loss loss, const BatchSample& sample, int output, float value) {
  const float miss = (sample.target == output ? 1.0F : -1.0F) - value;
  return loss == Loss::squared ? miss * slope_at(value) : miss;
}

/// A neuron of any map, as the output layer reads it.
constexpr float activation(const Layer& layer, int picture, int map, int x, int y) {
  if (map < layer.stored_maps()) return layer.at(picture, map, x, y);
  const float* row = layer.row(picture, layer.grey_plane(), y);
  const float* next = row + layer.row_step();
  const int left = layer.column(x);
  const int right = layer.column(x + 1);
  const auto [across, down, falling, rising] =
      edges_of({row[left], row[right], next[left], next[right]});
  const int edge = map - layer.stored_maps();
  return layer.edge_gain * (edge == 0 ? across : edge == 1 ? down : edge == 2 ? falling : rising);
}

/// All of it, in a device's memory.
struct Activity {
  /// Waits for the queue, which clears the memory.
  Activity(devices::Queue& queue, const Shape& shape, const Encoding& encoding, int capacity);

  std::vector<Layer> layers;
  float* features = nullptr;  ///< `output_pitch` for each picture, with 1 for the bias.
  devices::Buffer memory;
};

}  // namespace pulvinar::kernels::lcnp
