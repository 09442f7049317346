#include <vector>

#include "kernels/cpu/parallel.h"
#include "kernels/flow/flow_estimator.h"
#include "kernels/flow/steps_cpu.h"
#include "kernels/motion/grid_cpu.h"
#include "kernels/sampling.h"

namespace pulvinar::kernels::cpu {
namespace {

template <std::size_t Count>
std::array<Plane, Count> make_planes(Size size) {
  std::array<Plane, Count> planes;
  for (Plane& plane : planes) plane = Plane(size);
  return planes;
}

/// The work on one level of one pair.
class LevelSolver {
 public:
  LevelSolver(const flow::Design& design, const flow::Level& level, int coarser_rows)
      : design_(design),
        level_(level),
        prior_(make_planes<2>({level.size.width, coarser_rows})),
        warped_(level.size),
        from_(make_planes<std::tuple_size_v<Subbands>>(level.subband_grid())),
        to_(make_planes<std::tuple_size_v<Subbands>>(level.subband_grid())),
        rough_(make_planes<2>(level.grid)),
        flow_(make_planes<2>(level.grid)) {}

  flow::Agreement solve(const FramePair& pair, const FlowField& coarser) {
    for (int axis = 0; axis < 2; ++axis) start_from(coarser[axis], axis);
    warp(level_.detail_of(pair.to), prior_, warped_.view());
    filter_subbands(design_.gabor, level_.detail_of(pair.from), from_);
    filter_subbands(design_.gabor, warped_.view(), to_);
    const flow::Agreement agreement = refine_flow(design_.waves, from_, to_, rough_);
    for (int axis = 0; axis < 2; ++axis) {
      smooth_flow(design_.smoothing, rough_[axis].view(), flow_[axis].view());
    }
    return agreement;
  }

  [[nodiscard]] const FlowField& flow() const { return flow_; }

 private:
  void start_from(const Plane& coarser, int axis) {
    const int rows = coarser.size().height;
    for (int y = 0; y < rows; ++y) {
      stretch_row({coarser.row(y), static_cast<std::size_t>(coarser.size().width)},
                  2 * kFlowGridStep, 2, prior_[axis].row(y), level_.size.width);
    }
    for (int y = 0; y < level_.grid.height; ++y) {
      const Between between(0.5F * static_cast<float>(y), rows);
      const float* above = prior_[axis].row(between.before);
      const float* below = prior_[axis].row(between.after);
      float* out = rough_[axis].row(y);
      for (int x = 0; x < level_.size.width; x += kFlowGridStep) {
        *out++ = mix(above[x], below[x], between.share);
      }
    }
  }

  const flow::Design& design_;
  const flow::Level& level_;
  FlowField prior_;
  Plane warped_;
  Subbands from_;
  Subbands to_;
  FlowField rough_;
  FlowField flow_;
};

class PairSolver {
 public:
  explicit PairSolver(const flow::Design& design)
      : coarsest_(design.levels.back()),
        thumbnail_({flow::kThumbnailSide, flow::kThumbnailSide}),
        pan_(make_planes<2>({1, 1})) {
    int coarser_rows = 1;
    for (auto level = design.levels.rbegin(); level != design.levels.rend(); ++level) {
      levels_.emplace_back(design, *level, coarser_rows);
      coarser_rows = level->grid.height;
    }
  }

  /// Returns whether the pair is a cut.
  bool solve(const FramePair& pair, Planes<float> out) {
    const flow::Pan pan =
        find_pan(coarsest_.shrunk_of(pair.from), coarsest_.shrunk_of(pair.to), thumbnail_);
    *pan_[0].row(0) = static_cast<float>(pan.shift.x);
    *pan_[1].row(0) = static_cast<float>(pan.shift.y);

    const FlowField* field = &pan_;
    flow::Agreement agreement;
    for (LevelSolver& level : levels_) {
      agreement = level.solve(pair, *field);
      field = &level.flow();
    }
    for (int axis = 0; axis < 2; ++axis) {
      for (int y = 0; y < out.size.height; ++y) {
        std::copy_n((*field)[axis].row(y), out.size.width, out[axis].row(y));
      }
    }
    return flow::is_cut(pan, agreement);
  }

 private:
  const flow::Level& coarsest_;
  Plane thumbnail_;
  FlowField pan_;
  std::vector<LevelSolver> levels_;  ///< The coarsest first.
};

class CpuFlowEstimator final : public FlowEstimator {
 public:
  explicit CpuFlowEstimator(Size size) : design_(size) {}

  [[nodiscard]] std::size_t prepared_bytes() const override { return design_.prepared_bytes; }

  void prepare(Planes<const float> luma, std::span<float* const> prepared) override {
    for_each_index(luma.count, luma.size.area(),
                   [&](int frame) { build_pyramid(design_, luma[frame], prepared[frame]); });
  }

  void estimate(std::span<const FramePair> pairs, Planes<float> flow, std::uint8_t* cuts) override {
    solvers_.for_each_frame(static_cast<int>(pairs.size()), design_.levels[0].size.area(),
                            [&](int pair, PairSolver& solver) {
                              const Planes<float> own = flow.slice(2 * pair, 2);
                              const auto [from, to] = pairs[pair];
                              // A stream's first frame, and so every still, is paired with itself.
                              if (from == to) std::fill_n(own.data, 2 * own.size.area(), 0.0F);
                              cuts[pair] = from != to && solver.solve(pairs[pair], own);
                            });
  }

 private:
  flow::Design design_;
  Workspaces<PairSolver> solvers_{[this] { return std::make_unique<PairSolver>(design_); }};
};

}  // namespace

std::unique_ptr<FlowEstimator> make_flow_estimator(devices::Queue& /*queue*/, Size size) {
  return std::make_unique<CpuFlowEstimator>(size);
}

}  // namespace pulvinar::kernels::cpu
