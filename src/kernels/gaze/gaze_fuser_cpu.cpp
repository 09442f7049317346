#include <cmath>
#include <vector>

#include "kernels/cpu/parallel.h"
#include "kernels/gaze/cells.h"
#include "kernels/gaze/fusion_rules.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/gaze/gaze_fuser_cpu.cpp"
#include <hwy/foreach_target.h>
// It must follow foreach_target.h.
#include <hwy/contrib/math/math-inl.h>

#include "kernels/cpu/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pulvinar::kernels::cpu::HWY_NAMESPACE {
namespace {

/// Averages a map into `cells`, times `gain`, and blurs them. `sharp` is of their size too.
void blur_into_cells(ImageView<const float> map, float gain, const Taps<gaze::kBlurRadius>& taps,
                     ImageView<float> sharp, ImageView<float> cells) {
  const auto [width, height] = cells.size;
  float* row = scratch_rows(std::max(map.size.width, width), 1).data;
  std::array<int, gaze::kLongerSide> firsts{};
  std::array<int, gaze::kLongerSide> ends{};
  for (int x = 0; x < width; ++x) {
    const gaze::Span columns(x, width, map.size.width);
    firsts[x] = columns.first;
    ends[x] = columns.end;
  }
  for (int y = 0; y < height; ++y) {
    const gaze::Span rows(y, height, map.size.height);
    for (int x = 0; x < map.size.width; x += lanes()) {
      Vector sum = splat(0);
      for (int i = rows.first; i < rows.end; ++i) {
        sum = hn::Add(sum, load_at_most(map.size.width - x, &map(x, i)));
      }
      store(hn::Mul(sum, splat(gain / static_cast<float>(rows.end - rows.first))), row + x);
    }
    for (int x = 0; x < width; ++x) {
      float sum = 0;
      for (int i = firsts[x]; i < ends[x]; ++i) sum += row[i];
      sharp(x, y) = sum / static_cast<float>(ends[x] - firsts[x]);
    }
  }
  for (int y = 0; y < height; ++y) {
    blur_down(sharp, y, taps, row);
    for (int x = 0; x < width; x += lanes()) {
      store(keep_first(width - x, blur_along(row + x, taps)), &cells(x, y));
    }
  }
}

float mean_of_cells(ImageView<const float> cells) {
  Vector sum = splat(0);
  for (int y = 0; y < cells.size.height; ++y) {
    for (int x = 0; x < cells.size.width; x += lanes()) {
      sum = hn::Add(sum, keep_first(cells.size.width - x, load(&cells(x, y))));
    }
  }
  return sum_of(sum) / static_cast<float>(cells.size.area());
}

/// Adds `weight log(1 + cells / knee)`.
void add_evidence(ImageView<const float> cells, float weight, float knee, ImageView<float> logits) {
  for (int y = 0; y < cells.size.height; ++y) {
    for (int x = 0; x < cells.size.width; x += lanes()) {
      const Vector ratio = hn::MulAdd(load(&cells(x, y)), splat(1 / knee), splat(1));
      store(hn::MulAdd(splat(weight), hn::Log(Floats(), ratio), load(&logits(x, y))),
            &logits(x, y));
    }
  }
}

/// Turns logits into densities in place, and returns their mean.
float exponentiate(ImageView<float> logits) {
  const auto [width, height] = logits.size;
  Vector highest = splat(logits(0, 0));
  for (int y = 0; y < height; ++y) {
    std::fill_n(&logits(width, y), kMaxLanes, logits(0, 0));
    for (int x = 0; x < width; x += lanes()) highest = hn::Max(highest, load(&logits(x, y)));
  }
  highest = splat(max_of(highest));
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; x += lanes()) {
      const Vector below =
          hn::Max(hn::Sub(load(&logits(x, y)), highest), splat(-gaze::kLogitRange));
      store(hn::Exp(Floats(), below), &logits(x, y));
    }
  }
  return mean_of_cells(logits);
}

/// `wide` has a column for each pixel, and a row for each row of cells.
void enlarge_down(ImageView<const float> wide, ImageView<float> map) {
  for (int y = 0; y < map.size.height; ++y) {
    const Between row = gaze::among_cells(y, map.size.height, wide.size.height);
    for (int x = 0; x < map.size.width; x += lanes()) {
      const Vector value =
          mix(load(&wide(x, row.before)), load(&wide(x, row.after)), splat(row.share));
      store_at_most(map.size.width - x, value, &map(x, y));
    }
  }
}

}  // namespace
}  // namespace pulvinar::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pulvinar::kernels::cpu {
namespace {

HWY_EXPORT(blur_into_cells);
HWY_EXPORT(mean_of_cells);
HWY_EXPORT(add_evidence);
HWY_EXPORT(exponentiate);
HWY_EXPORT(enlarge_down);

class CpuGazeFuser final : public GazeFuser {
 public:
  CpuGazeFuser(Size size, const GazeWeights& weights, int steady_frames)
      : size_(size),
        grid_(gaze::cell_grid(size)),
        weights_(weights),
        steady_frames_(steady_frames),
        pull_(grid_),
        centre_(gaze::centre_density(weights, grid_)) {
    for (int x = 0; x < size.width; ++x)
      columns_.push_back(gaze::among_cells(x, size.width, grid_.width));
    for (int y = 0; y < grid_.height; ++y) {
      for (int x = 0; x < grid_.width; ++x)
        pull_.row(y)[x] = gaze::centre_pull(weights, x, y, grid_);
    }
  }

  void run(const PathwayMaps& maps, std::span<const GazeMemory> memories,
           Planes<float> gaze) override {
    for (int frame = 0; frame < gaze.count; ++frame) {
      *std::copy_n(maps.appearance[frame].data, grid_.area(), memories[frame].own) =
          maps.cuts[frame];
    }
    workspaces_.for_each_frame(gaze.count, size_.area(), [&](int frame, const Workspace& work) {
      start_logits(memories[frame], work.logits);
      add_pathways(maps, frame, work);
      const float mean = HWY_DYNAMIC_DISPATCH(exponentiate)(work.logits.view());
      add_centre_bias(mean, work.logits);
      enlarge(1 / mean, work, gaze[frame]);
    });
  }

 private:
  struct Workspace {
    Workspace(Size grid, int width)
        : sharp(grid), cells(grid), logits(grid), wide({width, grid.height}) {}

    Plane sharp;
    Plane cells;
    Plane logits;
    Plane wide;
  };

  void start_logits(const GazeMemory& memory, const Plane& logits) const {
    const auto steadying = gaze::steadying_weights(memory, steady_frames_, grid_);
    for (int y = 0; y < grid_.height; ++y) {
      for (int x = 0; x < grid_.width; ++x) {
        const float appearance = gaze::steadied(memory, steadying, y * grid_.width + x);
        logits.row(y)[x] = weights_.appearance * appearance - pull_.row(y)[x];
      }
    }
  }

  void add_pathways(const PathwayMaps& maps, int frame, const Workspace& work) const {
    const auto blur = HWY_DYNAMIC_DISPATCH(blur_into_cells);
    const auto add = HWY_DYNAMIC_DISPATCH(add_evidence);
    const ImageView<float> cells = work.cells.view();
    if (weights_.still != 0) {
      blur(maps.still[frame], 1, taps_, work.sharp.view(), cells);
      add(cells, weights_.still, weights_.still_knee, work.logits.view());
    }
    blur(maps.moving[frame], gaze::cells_per_pixel(size_), taps_, work.sharp.view(), cells);
    const float mean = HWY_DYNAMIC_DISPATCH(mean_of_cells)(cells);
    add(cells, weights_.moving, weights_.moving_knee + weights_.moving_share * mean,
        work.logits.view());
  }

  /// Mixes the centre's share into `densities`, whose mean is `mean` before and after.
  void add_centre_bias(float mean, const Plane& densities) const {
    const float others = 1 - weights_.centre_share;
    for (int y = 0; y < grid_.height; ++y) {
      float* row = densities.row(y);
      std::transform(row, row + grid_.width, centre_.begin() + std::ptrdiff_t{y} * grid_.width, row,
                     [&](float own, float centre) { return others * own + mean * centre; });
    }
  }

  void enlarge(float gain, const Workspace& work, ImageView<float> map) const {
    for (int y = 0; y < grid_.height; ++y) {
      const float* cells = work.logits.row(y);
      std::transform(columns_.begin(), columns_.end(), work.wide.row(y), [&](const Between& at) {
        return gain * mix(cells[at.before], cells[at.after], at.share);
      });
    }
    HWY_DYNAMIC_DISPATCH(enlarge_down)(work.wide.view(), map);
  }

  Size size_;
  Size grid_;
  GazeWeights weights_;
  int steady_frames_;
  Plane pull_;
  std::vector<float> centre_;
  Taps<gaze::kBlurRadius> taps_ = gaussian_taps<gaze::kBlurRadius>(gaze::kBlurSigma);
  std::vector<Between> columns_;
  Workspaces<Workspace> workspaces_{
      [this] { return std::make_unique<Workspace>(grid_, size_.width); }};
};

}  // namespace

std::unique_ptr<GazeFuser> make_gaze_fuser(devices::Queue& /*queue*/, Size size,
                                           const GazeWeights& weights, int steady_frames) {
  return std::make_unique<CpuGazeFuser>(size, weights, steady_frames);
}

}  // namespace pulvinar::kernels::cpu
#endif
