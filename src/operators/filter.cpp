#include "operators/filter.h"

#include <algorithm>

#include "models/expression/compiler.h"
#include "operators/filter_text.h"
#include "operators/rgb_planes.h"

namespace pulvinar::operators {
namespace {

PlaneBatch<float> stretched(Workshop& workshop, const models::Grid& grid, Size size) {
  const auto cells = workshop.upload(grid.cells);
  const auto wide = workshop.take<float>({size.width, grid.size.height});
  const auto whole = workshop.take<float>(size);
  workshop.sweep(kernels::StretchRows{{cells.data(), grid.size, grid.size.width}, wide[0]},
                 wide.size());
  workshop.sweep(kernels::StretchColumns{wide[0], whole[0]}, size);
  return whole;
}

/// Each pixel's centre, as a share of the width or the height.
PlaneBatch<float> ramp(Workshop& workshop, Size size, Point slope) {
  const auto plane = workshop.take<float>(size);
  workshop.sweep(kernels::Ramp{plane.view(), (slope.x + slope.y) / 2, slope}, size);
  return plane;
}

}  // namespace

FilterChain::FilterChain(std::string_view text) {
  for (const FilterStep& step : parse_filters(text)) {
    plans_.push_back(models::expression::compile(step, filter_input_count));
  }
}

bool FilterChain::reads(int input) const {
  return std::ranges::any_of(plans_, [&](const Plan& plan) { return plan.reads(input); });
}

bool FilterChain::reads_heat() const {
  return reads(FilterInput::heat);
}

void FilterChain::apply(Workshop& workshop, const Picture& source, const models::Grid* heat,
                        const Picture& target) const {
  const Size size = source.format.size;
  const PlaneBatch<float> none;
  const auto warmth = reads_heat() ? stretched(workshop, *heat, size) : none;
  const auto columns = reads(across) ? ramp(workshop, size, {1.0F / size.width, 0}) : none;
  const auto rows = reads(down) ? ramp(workshop, size, {0, 1.0F / size.height}) : none;

  std::vector held{to_rgb(workshop, source)};
  std::array<Planes<float>, 3> colors;
  for (int channel = 0; channel < 3; ++channel) colors[channel] = held[0].view().slice(channel, 1);
  for (const Plan& plan : plans_) {
    const std::array<Planes<const float>, filter_input_count> inputs{
        colors[0], colors[1], colors[2], warmth.view(), columns.view(), rows.view()};
    held = workshop.evaluate(plan, inputs);
    std::ranges::transform(held, colors.begin(), &PlaneBatch<float>::view);
  }
  from_rgb(workshop, {colors[0][0], colors[1][0], colors[2][0]}, target);
}

}  // namespace pulvinar::operators
