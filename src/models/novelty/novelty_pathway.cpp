#include "models/novelty/novelty_pathway.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "kernels/kernel_table.h"

namespace pulvinar::models {
namespace {

constexpr double kShortestInterval = 1e-4;
constexpr double kLongestInterval = 1e6;

/// From 3 at a sensitivity of 0 to a third at 1.
float tolerance_of(double sensitivity) {
  return static_cast<float>(std::pow(3.0, 1 - 2 * sensitivity));
}

}  // namespace

devices::PlaneBatch<std::uint8_t> make_novelty_cells(devices::Queue& queue,
                                                     Planes<const float> luma,
                                                     Planes<const float> color) {
  devices::PlaneBatch<std::uint8_t> cells(queue.device().memory(),
                                          kernels::novelty::cell_grid(luma.size),
                                          kernels::novelty::kCellPlanes * luma.count);
  kernels::kernels_for(queue.device()).make_novelty_cells(queue, luma, color, cells.view());
  return cells;
}

NoveltyPathway::NoveltyPathway(devices::Queue& queue, Size size)
    : queue_(queue),
      size_(size),
      pool_(queue.device().make_private_pool()),
      subtractor_(kernels::kernels_for(queue.device()).make_background_subtractor(queue, size)) {}

NoveltyMaps NoveltyPathway::run(Planes<const std::uint8_t> cells,
                                std::span<const NoveltyStep> steps) {
  const auto count = static_cast<int>(steps.size());
  devices::BufferPool& memory = queue_.device().memory();
  NoveltyMaps result{{memory, size_, count}, {memory, {1, 1}, count}};
  std::vector<kernels::BackgroundSlot> slots;
  for (const auto& [history, stated_time] : steps) {
    const double time = history->clock.at(stated_time);
    const bool first = !history->background;
    if (first) history->background = pool_.acquire(subtractor_->memory_bytes());
    const double seconds = first ? 0 : time - history->time;
    history->time = time;
    slots.push_back({history->background.get(), first,
                     static_cast<float>(std::clamp(seconds, kShortestInterval, kLongestInterval)),
                     static_cast<float>(history->settings.hold),
                     tolerance_of(history->settings.sensitivity)});
  }
  subtractor_->run(cells, slots, result.maps.view(), result.cuts.data());
  return result;
}

}  // namespace pulvinar::models
