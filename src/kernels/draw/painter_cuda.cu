#include <algorithm>
#include <cstdint>
#include <vector>

#include "devices/cuda/status.h"
#include "kernels/draw/painter.h"
#include "kernels/draw/plane_painting.h"
#include "kernels/draw/upload.h"
#include "kernels/sampling.h"

namespace pulvinar::kernels::cuda {
namespace {

constexpr int kWarpSize = 32;
constexpr int kBytesPerThread = 8;
constexpr int kPaintTileWidth = kWarpSize * kBytesPerThread;
constexpr int kPaintTileHeight = 8;
constexpr int kPaintingsPerLaunch = 1024;

/// All that a block needs to know. Its pointers are to the device's memory.
struct Job {
  PlanePainting plane;
  ImageView<const float> heat;
  Palette palette;
  const Mark* marks;
  int mark_count;
};

/// The bytes of one row that a thread owns. The first is at a multiple of kBytesPerThread.
struct Run {
  int first;
  int y;
  int count;  ///< Fewer than kBytesPerThread at the row's end, and none or less past it.
  int values[kBytesPerThread];
};

__device__ bool is_one_word(const Run& run, const std::uint8_t* bytes) {
  return run.count == kBytesPerThread &&
         reinterpret_cast<std::uintptr_t>(bytes) % kBytesPerThread == 0;
}

/// `step` is 1 or 2, so neither needs a division.
__device__ int sample_of(int byte, int step) {
  return byte >> (step - 1);
}

__device__ int offset_of(int byte, int step) {
  return byte & (step - 1);
}

__device__ void paint_backdrop(const PlanePainting& plane, Run& run) {
  if (plane.backdrop == Backdrop::black) {
    for (int& value : run.values) value = plane.black;
  } else if (plane.backdrop == Backdrop::halved) {
    for (int i = 0; i < kBytesPerThread; ++i) {
      run.values[i] =
          halved(plane, sample_of(run.first + i, plane.step), run.y, offset_of(i, plane.step));
    }
  } else if (const std::uint8_t* bytes = &plane.source(run.first, run.y); is_one_word(run, bytes)) {
    const std::uint64_t word = *reinterpret_cast<const std::uint64_t*>(bytes);
    for (int i = 0; i < kBytesPerThread; ++i) run.values[i] = (word >> (8 * i)) & 255;
  } else {
    for (int i = 0; i < kBytesPerThread; ++i) run.values[i] = i < run.count ? bytes[i] : 0;
  }
}

/// One column of cells, interpolated at a row.
__device__ float heat_at(ImageView<const float> heat, int cell, SplineTaps row) {
  const int x = min(max(cell, 0), heat.size.width - 1);
  return row.before * __saturatef(heat(x, max(row.cell - 1, 0))) +
         row.centre * __saturatef(heat(x, row.cell)) +
         row.after * __saturatef(heat(x, min(row.cell + 1, heat.size.height - 1)));
}

__device__ void blend_heat(const Job& job, Run& run) {
  const PlanePainting& plane = job.plane;
  const Size size = plane.target.size;
  const SplineTaps row = spline_taps(run.y, size.height, job.heat.size.height);
  int cell = -1;
  float3 columns{};
#pragma unroll
  for (int i = 0; i < kBytesPerThread; ++i) {
    const SplineTaps taps =
        spline_taps(sample_of(run.first + i, plane.step), size.width, job.heat.size.width);
    if (taps.cell != cell) {
      cell = taps.cell;
      columns = {heat_at(job.heat, cell - 1, row), heat_at(job.heat, cell, row),
                 heat_at(job.heat, cell + 1, row)};
    }
    const float heat = taps.before * columns.x + taps.centre * columns.y + taps.after * columns.z;
    if (heat == 0) continue;
    const float level = heat * (kPaletteKnots - 1);
    const int knot = min(static_cast<int>(level), kPaletteKnots - 2);
    const Ink low = job.palette[knot];
    const Ink high = job.palette[knot + 1];
    const int channel = plane.channel + offset_of(i, plane.step);
    const float color = mix(component(low, channel), component(high, channel), level - knot);
    const float alpha = mix(low.alpha, high.alpha, level - knot) * (1.0F / 255);
    run.values[i] = __float2int_rn(mix(run.values[i], color, alpha));
  }
}

/// Each lane tries one mark against the warp's whole row, and all then apply those that hit it.
__device__ void paint_marks(const Job& job, Run& run) {
  const PlanePainting& plane = job.plane;
  const int left = sample_of(blockIdx.x * kPaintTileWidth, plane.step) * plane.subsampling;
  const int right = left + sample_of(kPaintTileWidth, plane.step) * plane.subsampling;
  const int top = run.y * plane.subsampling;
  for (int first = 0; first < job.mark_count; first += kWarpSize) {
    const int index = first + threadIdx.x;
    const Rect area = index < job.mark_count ? job.marks[index].area : Rect{};
    const bool hit = area.x < right && area.x + area.width > left &&
                     area.y < top + plane.subsampling && area.y + area.height > top;
    for (unsigned hits = __ballot_sync(~0U, hit); hits != 0; hits &= hits - 1) {
      const Mark mark = job.marks[first + __ffs(hits) - 1];
      for (int i = 0; i < kBytesPerThread; ++i) {
        run.values[i] = marked(plane, mark, sample_of(run.first + i, plane.step), run.y,
                               plane.channel + offset_of(i, plane.step), run.values[i]);
      }
    }
  }
}

__device__ void store(const PlanePainting& plane, const Run& run) {
  std::uint8_t* bytes = &plane.target(run.first, run.y);
  if (is_one_word(run, bytes)) {
    std::uint64_t word = 0;
    for (int i = 0; i < kBytesPerThread; ++i) word |= std::uint64_t(run.values[i]) << (8 * i);
    *reinterpret_cast<std::uint64_t*>(bytes) = word;
  } else {
    for (int i = 0; i < kBytesPerThread; ++i) {
      if (i < run.count) bytes[i] = run.values[i];
    }
  }
}

/// A warp paints kPaintTileWidth bytes of one row, and keeps them in registers from the backdrop to
/// the last mark. The grid is (tiles across, tiles down, planes), for the largest plane.
__global__ void __launch_bounds__(kWarpSize* kPaintTileHeight)
    paint_planes(const Job* __restrict__ jobs) {
  const Job& job = jobs[blockIdx.z];
  const int left = blockIdx.x * kPaintTileWidth;
  const int first = left + threadIdx.x * kBytesPerThread;
  const int y = blockIdx.y * kPaintTileHeight + threadIdx.y;
  if (left >= job.plane.row_bytes() || y >= job.plane.target.size.height) return;

  Run run{first, y, min(job.plane.row_bytes() - first, kBytesPerThread), {}};
  paint_backdrop(job.plane, run);
  if (job.heat.size.area() > 0) blend_heat(job, run);
  paint_marks(job, run);
  store(job.plane, run);
}

class CudaPainter final : public Painter {
 public:
  explicit CudaPainter(devices::Queue& queue)
      : queue_(queue), memory_(queue.device().make_private_pool()) {}

  void paint(std::span<const Painting> paintings) override {
    while (!paintings.empty()) {
      const std::size_t count = std::min<std::size_t>(paintings.size(), kPaintingsPerLaunch);
      launch(paintings.first(count));
      paintings = paintings.subspan(count);
    }
  }

 private:
  void launch(std::span<const Painting> paintings) {
    split_into_planes(paintings, planes_);
    if (planes_.empty()) return;
    std::size_t capacity = alignof(Job) + sizeof(Job) * planes_.size();
    for (const Painting& painting : paintings) {
      capacity += sizeof(float) * painting.heat.size.area() + painting.marks.size_bytes();
    }
    Upload upload(queue_.device(), memory_, capacity);

    jobs_.clear();
    Job job{};
    Size largest;
    for (const PlanePainting& plane : planes_) {
      if (const Painting& painting = paintings[plane.painting]; plane.channel == 0) {
        job.heat = upload.add(painting.heat);
        job.palette = painting.palette;
        job.marks = upload.add(painting.marks.data(), painting.marks.size());
        job.mark_count = static_cast<int>(painting.marks.size());
      }
      job.plane = plane;
      jobs_.push_back(job);
      largest = {std::max(largest.width, plane.row_bytes()),
                 std::max(largest.height, plane.target.size.height)};
    }
    const Job* jobs = upload.add(jobs_.data(), jobs_.size());

    upload.enqueue(queue_);
    const dim3 grid(ceil_div(largest.width, kPaintTileWidth),
                    ceil_div(largest.height, kPaintTileHeight), jobs_.size());
    paint_planes<<<grid, dim3(kWarpSize, kPaintTileHeight), 0, devices::cuda::activate(queue_)>>>(
        jobs);
    devices::cuda::check_launch("draw");
  }

  devices::Queue& queue_;
  devices::BufferPool memory_;
  std::vector<PlanePainting> planes_;
  std::vector<Job> jobs_;
};

}  // namespace

std::unique_ptr<Painter> make_painter(devices::Queue& queue) {
  return std::make_unique<CudaPainter>(queue);
}

}  // namespace pulvinar::kernels::cuda
