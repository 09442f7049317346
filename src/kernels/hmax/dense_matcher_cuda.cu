#include <cmath>

#include "kernels/hmax/patch_matcher.h"
#include "kernels/hmax/scratch.h"
#include "kernels/hmax/tensor_tile.cuh"

// |X - P|^2 = |P|^2 - 2 (X.P - |X|^2 / 2), which makes S2 a matrix product. X and P are rounded to
// half precision before their energies are taken, so that the rounding cancels as the terms do.
namespace pulvinar::kernels::cuda {
namespace {

using hmax::Panel;

constexpr int kDenseOrientations = orientations_of(hmax::Variant::base);
constexpr int kDenseWarps = 4;
constexpr int kDenseThreads = kDenseWarps * kWarp;

// A warp multiplies a whole panel by a run of windows, with 64 sums in each lane.
constexpr int kPatchTiles = Panel::kPatches / kTilePatches;
constexpr int kWindowTiles = 4;
constexpr int kRun = kWindowTiles * kTileWindows;

struct ScoredWindow {
  int corner;
  float score;  ///< -|X|^2 / 2.
};

/// A picture's list has the windows of each side in turn. The last of a side is repeated to fill
/// its run.
struct WindowList {
  explicit WindowList(const hmax::Stack& cells) : stack(cells) {
    for (int rank = 0; rank < hmax::kSideCount; ++rank) {
      counts[rank] = cells.count_windows(hmax::side_of_rank(rank));
      starts[rank + 1] = starts[rank] + round_up(counts[rank], kRun);
    }
  }

  hmax::Stack stack;
  std::array<int, hmax::kSideCount> counts{};
  std::array<int, hmax::kSideCount + 1> starts{};
};

struct PackedPanel {
  Panel panel;
  int first_pair;  ///< Its values go by step, then by tile, then by lane.
  std::array<float, Panel::kPatches> energies;
};

/// One thread per cell.
__global__ void round_cells(Planes<const float> cells, Planes<HalfCell> rounded) {
  const int cell = thread_column();
  if (cell >= cells.size.area()) return;
  const auto value = [&](int i) { return cells[blockIdx.y * kDenseOrientations + i].data[cell]; };
  rounded[blockIdx.y].data[cell] = {to_halves(value(0), value(1)), to_halves(value(2), value(3))};
}

/// One thread per window.
__global__ void list_windows(const __grid_constant__ WindowList list, Planes<const HalfCell> cells,
                             Planes<ScoredWindow> windows) {
  const int index = thread_column();
  if (index >= windows.size.width) return;
  int rank = 0;
  while (index >= list.starts[rank + 1]) ++rank;
  const int side = hmax::side_of_rank(rank);
  const int corner =
      list.stack.window_offset(side, min(index - list.starts[rank], list.counts[rank] - 1));
  float energy = 0;
  for (int y = 0; y < side; ++y) {
    const HalfCell* row = cells[blockIdx.y].row(y) + corner;
    for (int x = 0; x < side; ++x) energy += energy_of(row[x]);
  }
  windows[blockIdx.y].data[index] = {corner, -0.5F * energy};
}

/// Updates `best`, the maxima for the lane's two patches of each tile, with one run of windows. It
/// needs no shared memory: the panel is stored in lane order, and a picture's cells fit in L1.
__device__ void score_run(const PatchPair* pairs, int side, ImageView<const HalfCell> cells,
                          const ScoredWindow* run, float2 (&best)[kPatchTiles]) {
  const int lane = threadIdx.x % kWarp;
  const HalfCell* corners[kWindowTiles];
  float4 sums[kPatchTiles][kWindowTiles];
#pragma unroll
  for (int w = 0; w < kWindowTiles; ++w) {
    const ScoredWindow* tile = run + w * kTileWindows;
    corners[w] = cells.data + tile[lane / kTileCells].corner + lane % kTileCells;
    const float even = tile[2 * (lane % kTileCells)].score;
    const float odd = tile[2 * (lane % kTileCells) + 1].score;
#pragma unroll
    for (int p = 0; p < kPatchTiles; ++p) sums[p][w] = {even, odd, even, odd};
  }
  pairs += lane;
  for (int x = 0; x < side; x += kTileCells) {
#pragma unroll 4
    for (int y = 0; y < side; ++y, pairs += kPatchTiles * kWarp) {
      HalfCell windows[kWindowTiles];
#pragma unroll
      for (int w = 0; w < kWindowTiles; ++w) windows[w] = __ldg(corners[w] + y * cells.stride + x);
#pragma unroll
      for (int p = 0; p < kPatchTiles; ++p) {
        const PatchPair patches = __ldg(pairs + p * kWarp);
#pragma unroll
        for (int w = 0; w < kWindowTiles; ++w) multiply_add(patches, windows[w], sums[p][w]);
      }
    }
  }
#pragma unroll
  for (int p = 0; p < kPatchTiles; ++p) {
#pragma unroll
    for (const float4& sum : sums[p]) {
      best[p] = {fmaxf(best[p].x, fmaxf(sum.x, sum.y)), fmaxf(best[p].y, fmaxf(sum.z, sum.w))};
    }
  }
}

/// Over the four lanes that have the same patches.
__device__ float max_of_group(float value) {
  value = fmaxf(value, __shfl_xor_sync(~0U, value, 1));
  return fmaxf(value, __shfl_xor_sync(~0U, value, 2));
}

/// A block has one panel and one picture, and its warps take the runs of windows in turn. Blocks
/// that are near in time have the same panel.
__global__ void __launch_bounds__(kDenseThreads, 3)
    match_panels(const __grid_constant__ WindowList list, const PackedPanel* panels,
                 const PatchPair* pairs, Planes<const HalfCell> cells,
                 Planes<const ScoredWindow> windows, ImageView<float> responses) {
  __shared__ float scores[kDenseWarps][Panel::kPatches];
  const int picture = blockIdx.x;
  const PackedPanel& packed = panels[blockIdx.y];
  const int side = packed.panel.side;
  const int rank = hmax::rank_of_side(side);
  const int warp = threadIdx.x / kWarp;
  const int lane = threadIdx.x % kWarp;

  float2 best[kPatchTiles];
#pragma unroll
  for (float2& pair : best) pair = {-INFINITY, -INFINITY};
  for (int at = list.starts[rank] + warp * kRun; at < list.starts[rank + 1];
       at += kDenseWarps * kRun) {
    score_run(pairs + packed.first_pair, side, cells[picture], windows[picture].data + at, best);
  }
#pragma unroll
  for (int p = 0; p < kPatchTiles; ++p) {
    const float first = max_of_group(best[p].x);
    const float second = max_of_group(best[p].y);
    if (lane % kTileCells == 0) {
      scores[warp][p * kTilePatches + lane / kTileCells] = first;
      scores[warp][p * kTilePatches + lane / kTileCells + kTilePatches / 2] = second;
    }
  }
  __syncthreads();

  const int patch = threadIdx.x;
  if (patch >= packed.panel.count) return;
  float score = scores[0][patch];
  for (int other = 1; other < kDenseWarps; ++other) score = fmaxf(score, scores[other][patch]);
  responses(packed.panel.members[patch], picture) =
      expf(hmax::log_response(packed.energies[patch] - 2 * score, side));
}

/// Appends a panel's values to `pairs`, in the order in which `score_run` reads them.
PackedPanel pack(const Panel& panel, std::span<const hmax::Patch> patches,
                 std::vector<PatchPair>& pairs) {
  PackedPanel packed{panel, static_cast<int>(pairs.size()), {}};
  std::array<double, Panel::kPatches> energies{};
  const int side = panel.side;
  const auto take_cell = [&](int member, int x, int y) -> HalfCell {
    if (member >= panel.count) return {};
    const Planes<const float> values{patches[panel.members[member]].values.data(), {side, side}};
    const HalfCell cell{to_halves(values[0](x, y), values[1](x, y)),
                        to_halves(values[2](x, y), values[3](x, y))};
    energies[member] += energy_of(cell);
    return cell;
  };
  for (int x = 0; x < side; x += kTileCells) {
    for (int y = 0; y < side; ++y) {
      for (int i = 0; i < kPatchTiles * kWarp; ++i) {
        const int member = i / kWarp * kTilePatches + i % kWarp / kTileCells;
        const HalfCell first = take_cell(member, x + i % kTileCells, y);
        const HalfCell second = take_cell(member + kTilePatches / 2, x + i % kTileCells, y);
        pairs.push_back({first.x, second.x, first.y, second.y});
      }
    }
  }
  std::copy(energies.begin(), energies.end(), packed.energies.begin());
  return packed;
}

class CudaDenseMatcher final : public PatchMatcher {
 public:
  CudaDenseMatcher(devices::Queue& queue, std::span<const hmax::Patch> patches)
      : queue_(queue), rounded_(queue), windows_(queue) {
    std::vector<PackedPanel> panels;
    std::vector<PatchPair> pairs;
    for (const Panel& panel : group_in_panels(patches))
      panels.push_back(pack(panel, patches, pairs));
    panels_ = upload_table(queue, panels);
    pairs_ = upload_table(queue, pairs);
  }

  ~CudaDenseMatcher() override { drain(queue_); }

  void run(const hmax::Layout& layout, Planes<const float> cells,
           ImageView<float> responses) override {
    const int pictures = responses.size.height;
    const WindowList list(layout.cells);
    const Planes<HalfCell> rounded = rounded_.take(cells.size, pictures);
    const Planes<ScoredWindow> windows = windows_.take({list.starts.back(), 1}, pictures);
    const auto blocks_for = [&](Size size) {
      return dim3(ceil_div(static_cast<int>(size.area()), kDenseThreads), pictures);
    };
    cudaStream_t stream = activate(queue_);
    round_cells<<<blocks_for(cells.size), kDenseThreads, 0, stream>>>(cells, rounded);
    list_windows<<<blocks_for(windows.size), kDenseThreads, 0, stream>>>(list, rounded, windows);
    match_panels<<<dim3(pictures, panels_.size().width), kDenseThreads, 0, stream>>>(
        list, panels_.data(), pairs_.data(), rounded, windows, responses);
    check_launch("match HMAX's patches");
  }

 private:
  devices::Queue& queue_;
  devices::PlaneBatch<PackedPanel> panels_;
  devices::PlaneBatch<PatchPair> pairs_;
  hmax::Scratch<HalfCell> rounded_;
  hmax::Scratch<ScoredWindow> windows_;
};

}  // namespace

std::unique_ptr<PatchMatcher> make_dense_matcher(devices::Queue& queue,
                                                 std::span<const hmax::Patch> patches) {
  return std::make_unique<CudaDenseMatcher>(queue, patches);
}

}  // namespace pulvinar::kernels::cuda
