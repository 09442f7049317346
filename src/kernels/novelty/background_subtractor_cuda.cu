#include <algorithm>
#include <vector>

#include "kernels/cuda/launch.cuh"
#include "kernels/novelty/steps.h"

namespace pulvinar::kernels::cuda {
namespace {

constexpr int kCopyingThreads = 512;

/// One thread per place, and a layer of blocks per frame. A block is one warp wide, as `add_to`
/// assumes.
template <class Rule, class Input>
__global__ void apply_novelty_rule(const __grid_constant__ PerFrame<Input> inputs, Size extent) {
  const int x = thread_column();
  const int y = thread_row();
  if (x >= extent.width || y >= extent.height) return;
  const Rule rule{inputs.at[blockIdx.z]};
  rule({x, y, extent.width, false});
}

/// A few threads would wait for each sum in turn, so a block per frame first copies them all to
/// shared memory.
template <class Rule>
__global__ void apply_novelty_rule_to_sums(const __grid_constant__ PerFrame<novelty::Frame> frames,
                                           int places) {
  constexpr int kWords = novelty::kSumWords + sizeof(novelty::Findings) / sizeof(int);
  __shared__ int copy[kWords];
  novelty::Frame frame = frames.at[blockIdx.x];
  int* original = reinterpret_cast<int*>(frame.workspace);
  const int thread = static_cast<int>(threadIdx.x);
#pragma unroll
  for (int i = thread; i < kWords; i += kCopyingThreads) copy[i] = original[i];
  __syncthreads();
  frame.workspace = reinterpret_cast<std::byte*>(copy);
  if (thread < places) Rule{frame}({thread, 0, places, false});
  __syncthreads();
  for (int i = novelty::kSumWords + thread; i < kWords; i += kCopyingThreads) original[i] = copy[i];
}

/// Launches each step for all of some frames.
template <class Input>
struct StepLauncher {
  StepLauncher(cudaStream_t on, const std::vector<Input>& frames)
      : stream(on), inputs(frames), count(static_cast<int>(frames.size())) {}

  template <class Rule>
  void operator()(novelty::Step<Rule> /*step*/, Size extent) const {
    if constexpr (requires { Rule::kReadsOnlySums; }) {
      apply_novelty_rule_to_sums<Rule><<<count, kCopyingThreads, 0, stream>>>(inputs, extent.width);
    } else {
      const dim3 block(kWarp, std::min(extent.height, 4));
      apply_novelty_rule<Rule, Input>
          <<<tiles(extent, block.x, block.y, count), block, 0, stream>>>(inputs, extent);
    }
  }

  cudaStream_t stream;
  PerFrame<Input> inputs;
  int count;
};

class CudaBackgroundSubtractor final : public BackgroundSubtractor {
 public:
  CudaBackgroundSubtractor(devices::Queue& queue, Size size)
      : queue_(queue),
        size_(size),
        grid_(novelty::cell_grid(size)),
        capacity_(frames_per_launch(queue, size)),
        workspace_(queue.device().memory().acquire(capacity_ * novelty::work_bytes(grid_))) {}

  ~CudaBackgroundSubtractor() override { drain(queue_); }

  [[nodiscard]] std::size_t memory_bytes() const override { return novelty::state_bytes(grid_); }

  // A stream's frames depend on each other, so a launch has at most one frame of each.
  void run(Planes<const std::uint8_t> cells, std::span<const BackgroundSlot> slots,
           Planes<float> maps, std::uint8_t* cuts) override {
    cudaStream_t stream = activate(queue_);
    std::vector<novelty::Frame> frames;
    const auto launch = [&] {
      const bool any_first =
          std::any_of(frames.begin(), frames.end(), [](auto& each) { return each.slot.first; });
      novelty::subtract_background(size_, any_first, StepLauncher(stream, frames));
      frames.clear();
    };
    std::vector<std::vector<int>> waiting = novelty::frames_by_stream(slots);
    for (std::size_t turn = 0; !waiting.empty(); ++turn) {
      for (const std::vector<int>& own : waiting) {
        const int i = own[turn];
        std::byte* workspace = workspace_.get() + frames.size() * novelty::work_bytes(grid_);
        frames.push_back({slots[i], size_, grid_, cells[i * novelty::kCellPlanes].data, workspace,
                          maps[i].data, cuts + i});
        if (frames.size() == capacity_) launch();
      }
      if (!frames.empty()) launch();
      std::erase_if(waiting, [&](const auto& own) { return own.size() == turn + 1; });
    }
    check_launch("subtract the background");
  }

 private:
  devices::Queue& queue_;
  Size size_;
  Size grid_;
  std::size_t capacity_;
  devices::Buffer workspace_;
};

}  // namespace

void make_novelty_cells(devices::Queue& queue, Planes<const float> luma, Planes<const float> color,
                        Planes<std::uint8_t> cells) {
  cudaStream_t stream = activate(queue);
  for (int first = 0; first < luma.count; first += kMostFrames) {
    std::vector<novelty::CellSource> sources;
    for (int i = first; i < std::min(first + kMostFrames, luma.count); ++i) {
      sources.push_back(novelty::source_of(luma, color, cells, i));
    }
    novelty::make_cells(cells.size, StepLauncher(stream, sources));
  }
  check_launch("divide frames into cells");
}

std::unique_ptr<BackgroundSubtractor> make_background_subtractor(devices::Queue& queue, Size size) {
  return std::make_unique<CudaBackgroundSubtractor>(queue, size);
}

}  // namespace pulvinar::kernels::cuda
