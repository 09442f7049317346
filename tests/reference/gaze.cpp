#include "reference/gaze.h"

#include <cmath>

namespace pulvinar::reference {
namespace {

using Channels = std::vector<Grid>;

/// Each part is the mean of every pixel that it touches.
Grid pooled(const Grid& image, Size size) {
  return Grid::make(size, [&](int x, int y) {
    const int left = x * image.size.width / size.width;
    const int top = y * image.size.height / size.height;
    const int right = ceil_div((x + 1) * image.size.width, size.width);
    const int bottom = ceil_div((y + 1) * image.size.height, size.height);
    return mean(Grid::make({right - left, bottom - top},
                           [&](int i, int j) { return image(left + i, top + j); }));
  });
}

Channels filter_channels(const kernels::NetworkLayer& layer, Channels channels, bool repeat_edges) {
  for (int c = 0; c < layer.input_channels && !layer.filter.empty(); ++c) {
    channels[c] = Grid::make(channels[c].size.decimated(layer.stride), [&](int x, int y) {
      double sum = 0;
      for (int tap = 0; tap < 9; ++tap) {
        const int column = x * layer.stride + tap % 3 - 1;
        const int row = y * layer.stride + tap / 3 - 1;
        sum +=
            layer.filter[tap * layer.input_channels + c] *
            (repeat_edges ? channels[c].repeated(column, row) : channels[c].or_zero(column, row));
      }
      return sum;
    });
  }
  return channels;
}

Channels run_layer(const kernels::NetworkLayer& layer, const std::vector<Channels>& results,
                   bool repeat_edges, bool rectify) {
  const Channels inputs = filter_channels(layer, results[layer.input], repeat_edges);
  Channels outputs(layer.channels);
  for (int c = 0; c < layer.channels; ++c) {
    outputs[c] = Grid::make(inputs[0].size, [&](int x, int y) {
      double sum = layer.bias[c];
      for (int k = 0; k < layer.input_channels; ++k)
        sum += layer.mix[k * layer.channels + c] * inputs[k](x, y);
      if (layer.skip) {
        const Grid& skip = results[*layer.skip][c];
        sum += skip.size == inputs[0].size ? skip(x, y) : skip(x / 2, y / 2);
      }
      return rectify ? std::max(sum, 0.0) : sum;
    });
  }
  return outputs;
}

void add_changes(const Grid& now, const Grid& before, Size grid, Channels& channels) {
  const Size size{2 * grid.width, 2 * grid.height};
  const std::array halves{pooled(now, size), pooled(before, size)};
  for (int i = 0; i < 4; ++i) {
    channels.push_back(Grid::make(grid, [&](int x, int y) {
      const auto level = [&](const Grid& half) {
        return std::floor(256 * std::clamp(half(2 * x + i % 2, 2 * y + i / 2), 0.0, 255.0)) / 256;
      };
      const double change = level(halves[0]) - level(halves[1]);
      return 3 * change / (std::abs(change) + 12);
    }));
  }
}

Grid smoothed(const Grid& image) {
  const auto mirrored = [](int at, int count) {
    return count - 1 - std::abs(count - 1 - std::abs(at));
  };
  return Grid::make(image.size, [&](int x, int y) {
    double sum = 0;
    for (const int down : {-1, 0, 0, 1}) {
      for (const int across : {-1, 0, 0, 1}) {
        sum += image(mirrored(x + across, image.size.width), mirrored(y + down, image.size.height));
      }
    }
    return sum / 16;
  });
}

}  // namespace

std::array<Grid, 2> sample_color(const Picture& picture, Size grid) {
  const auto sample = [&](ImageView<const std::uint8_t> plane) {
    const Grid samples = Grid::make({4 * grid.width, 4 * grid.height}, [&](int x, int y) {
      const int column = (2 * x + 1) * plane.size.width / (8 * grid.width);
      const int row = (2 * y + 1) * plane.size.height / (8 * grid.height);
      const double level = plane(column * picture.format.chroma_step(), row) - 128.0;
      return level * (picture.format.full_range ? 1 : 255.0 / 224) / 32;
    });
    return pooled(samples, grid);
  };
  return {sample(picture.cb), sample(picture.cr)};
}

Grid appearance(const kernels::GazeNetwork& network, std::span<const Grid> frames,
                const std::array<Grid, 2>& color) {
  const Size grid = color[0].size;
  const Grid samples = pooled(frames.back(), {4 * grid.width, 4 * grid.height});
  std::vector<Channels> results(1);
  for (int i = 0; i < 16; ++i) {
    results[0].push_back(Grid::make(
        grid, [&](int x, int y) { return (samples(4 * x + i % 4, 4 * y + i / 4) - 128) / 64; }));
  }
  results[0].insert(results[0].end(), color.begin(), color.end());
  for (const int lag : network.lags) {
    const Grid& before = frames[std::max<std::ptrdiff_t>(0, std::ssize(frames) - 1 - lag)];
    add_changes(frames.back(), before, grid, results[0]);
  }
  for (const auto& layer : network.layers) {
    results.push_back(
        run_layer(layer, results, network.shift_invariant, &layer != &network.layers.back()));
  }
  const Channels& last = results.back();
  Grid logits = Grid::make({2 * last[0].size.width, 2 * last[0].size.height},
                           [&](int x, int y) { return last[y % 2 * 2 + x % 2](x / 2, y / 2); });
  if (network.shift_invariant) logits = smoothed(logits);
  return Grid::make(grid, [&](int x, int y) { return logits(x, y); });
}

Grid gaze_density(const kernels::GazeWeights& weights, const Grid& still, const Grid& moving,
                  std::span<const Grid> appearances, int steady_frames) {
  const Size grid = appearances[0].size;
  const Size size = still.size;
  const Grid contrast = blur(pooled(still, grid), 2, 6);
  Grid speed = blur(pooled(moving, grid), 2, 6);
  for (double& value : speed.values) value *= 80.0 / std::max(size.width, size.height);
  const double knee = weights.moving_knee + weights.moving_share * mean(speed);

  const Grid pull = Grid::make(grid, [&](int column, int row) {
    const double x = (2.0 * column + 1) / grid.width - 1;
    const double y = (2.0 * row + 1) / grid.height - 1 - weights.centre_height;
    return weights.pull_across * x * x + weights.pull_down * y * y;
  });
  const Grid centre = Grid::make(
      grid, [&](int x, int y) { return std::exp(-weights.centre_sharpness * pull(x, y)); });
  const Grid density = Grid::make(grid, [&](int column, int row) {
    double sum = 0;
    double total = 0;
    for (int age = 0; age < std::min<int>(steady_frames, std::ssize(appearances)); ++age) {
      sum += (steady_frames - age) * appearances[appearances.size() - 1 - age](column, row);
      total += steady_frames - age;
    }
    return std::exp(weights.appearance * sum / total +
                    weights.still * std::log1p(contrast(column, row) / weights.still_knee) +
                    weights.moving * std::log1p(speed(column, row) / knee) - pull(column, row));
  });
  const std::array means{mean(density), mean(centre)};
  const Grid mixed = Grid::make(grid, [&](int x, int y) {
    return std::lerp(density(x, y) / means[0], centre(x, y) / means[1], weights.centre_share);
  });
  return Grid::make(size, [&](int x, int y) {
    return bilinear(mixed, (x + 0.5) * grid.width / size.width - 0.5,
                    (y + 0.5) * grid.height / size.height - 0.5);
  });
}

}  // namespace pulvinar::reference
