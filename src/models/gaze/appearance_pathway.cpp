#include "models/gaze/appearance_pathway.h"

#include <algorithm>
#include <utility>

#include "kernels/gaze/cells.h"
#include "kernels/kernel_table.h"

namespace pulvinar::models {

AppearancePathway::AppearancePathway(devices::Queue& queue, Size size, const GazeModel& model)
    : queue_(queue),
      weights_(model.network),
      pool_(queue.device().make_private_pool()),
      network_(kernels::kernels_for(queue.device())
                   .make_appearance_network(queue, kernels::gaze::cell_grid(size), weights_)) {}

devices::PlaneBatch<float> AppearancePathway::run(Planes<const float> luma,
                                                  Planes<const float> color,
                                                  std::span<LumaHistory* const> histories) {
  devices::PlaneBatch<float> logits(queue_.device().memory(), color.size, luma.count);
  slots_.clear();
  retired_.clear();
  if (!weights_.lags.empty()) {
    for (LumaHistory* history : histories) slots_.push_back(advance(*history, color.size));
  }
  network_->run(luma, color, slots_, logits.view());
  return logits;
}

kernels::LumaSlot AppearancePathway::advance(LumaHistory& history, Size grid) {
  const std::size_t bytes = sizeof(std::uint16_t) * kernels::gaze::memory_size(grid).area();
  history.insert(history.begin(), pool_.acquire(bytes));
  // A stream's first frame stands for those before it.
  const auto at = [&](std::size_t lag) {
    return reinterpret_cast<std::uint16_t*>(history[std::min(lag, history.size() - 1)].get());
  };
  kernels::LumaSlot slot{at(0), {}};
  std::ranges::transform(weights_.lags, slot.earlier.begin(), at);
  if (std::ssize(history) > weights_.past()) {
    retired_.push_back(std::move(history.back()));
    history.pop_back();
  }
  return slot;
}

}  // namespace pulvinar::models
