#pragma once

#include <algorithm>
#include <vector>

#include "kernels/gaze/network.h"

/// What the back ends of the appearance network share.
namespace pulvinar::kernels::gaze {

/// Where a network's results lie. One takes over the buffer of another that is no longer needed, so
/// that all of them fit in a cache.
struct ResultLayout {
  struct Buffer {
    Size size;
    int channels;
    int last_reader;
  };

  /// `cell_channels` includes any padding.
  ResultLayout(const GazeNetwork& network, Size grid, int cell_channels) {
    const int count = static_cast<int>(network.layers.size());
    std::vector<int> last_reader(count + 1, 0);
    for (int number = 1; const NetworkLayer& layer : network.layers) {
      last_reader[layer.input] = last_reader[layer.skip.value_or(layer.input)] = number++;
    }
    add({grid, cell_channels, last_reader[0]});
    for (const NetworkLayer& layer : network.layers) {
      const Size size = buffers[buffer_of[layer.input]].size.decimated(layer.stride);
      add({size, layer.channels, last_reader[buffer_of.size()]});
    }
  }

  std::vector<Buffer> buffers;
  std::vector<std::size_t> buffer_of;  ///< For each result, from the cells on.

 private:
  void add(const Buffer& wanted) {
    const auto free = std::ranges::find_if(buffers, [&](const Buffer& buffer) {
      return buffer.size == wanted.size && buffer.channels == wanted.channels &&
             buffer.last_reader < std::ssize(buffer_of);
    });
    buffer_of.push_back(free - buffers.begin());
    (free == buffers.end() ? buffers.emplace_back() : *free) = wanted;
  }
};

/// A cell's logit, from a last result of `size` whose channels at a point are `at(x, y)`.
template <class At>
constexpr float logit_of(const At& at, Size size, int x, int y, bool smoothed) {
  const auto cell = [&](int column, int row) {
    return at(column / 2, row / 2)[row % 2 * 2 + column % 2];
  };
  if (!smoothed) return cell(x, y);
  // Weights of 1, 2, 1 with mirrored edges cancel any pattern that repeats in every square.
  const int left = x > 0 ? x - 1 : 1;
  const int right = x + 1 < 2 * size.width ? x + 1 : x - 1;
  const auto along = [&](int row) { return cell(left, row) + cell(right, row) + 2 * cell(x, row); };
  const float around = along(y > 0 ? y - 1 : 1) + along(y + 1 < 2 * size.height ? y + 1 : y - 1);
  return (around + 2 * along(y)) / 16;
}

}  // namespace pulvinar::kernels::gaze
