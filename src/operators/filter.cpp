#include "operators/filter.h"

#include <algorithm>

#include "core/limits.h"
#include "models/expression/compiler.h"
#include "operators/filter_text.h"
#include "operators/rgb_planes.h"

namespace pulvinar::operators {
namespace {

PlaneBatch<float> stretched(DeviceContext& context, const models::Grid& grid, Size size) {
  const auto cells = context.upload(grid.cells);
  const auto wide = context.take<float>({size.width, grid.size.height});
  const auto whole = context.take<float>(size);
  context.sweep(kernels::StretchRows{{cells.data(), grid.size, grid.size.width}, wide[0]},
                wide.size());
  context.sweep(kernels::StretchColumns{wide[0], whole[0]}, size);
  return whole;
}

/// Each pixel's centre, as a share of the width or the height.
PlaneBatch<float> ramp(DeviceContext& context, Size size, Point slope) {
  const auto plane = context.take<float>(size);
  context.sweep(kernels::Ramp{plane.view(), (slope.x + slope.y) / 2, slope}, size);
  return plane;
}

constexpr int kMostReachInTiles =
    24;  // Beyond it, a tile's margins cost more than the cache saves.

int reach_of(const Plan& plan) {
  const auto radius_of = []<class Work>(const Work& work) {
    if constexpr (requires { work.radius; })
      return work.radius;
    else if constexpr (requires { work.down; })
      return work.down.radius;
    else
      return std::is_same_v<Work, kernels::expression::Pointwise> ? 0 : limits::kFrameSide;
  };
  std::vector<int> reaches(plan.inputs + plan.outputs + plan.temporaries);
  int most = 0;
  for (const kernels::expression::Pass& pass : plan.passes) {
    int reach = 0;
    for (const int source : pass.sources) reach = std::max(reach, reaches[source]);
    most = std::max(most, reaches[pass.target] = reach + std::visit(radius_of, pass.work));
  }
  return most;
}

PlaneBatch<float> copy_of_part(DeviceContext& context, const PlaneBatch<float>& plane, Rect area) {
  const Size size{area.width, area.height};
  if (plane.count() == 0 || plane.size() == size) return plane;
  const auto part = context.take<float>(size);
  context.queue().copy_rows(part.data(), sizeof(float) * size.width, &plane[0](area.x, area.y),
                            sizeof(float) * plane.size().width, sizeof(float) * size.width,
                            size.height);
  return part;
}

}  // namespace

FilterChain::FilterChain(std::string_view text) {
  for (const FilterStep& step : parse_filters(text)) {
    plans_.push_back(models::expression::compile(step, filter_input_count));
    reach_ += reach_of(plans_.back());
  }
  reach_ = round_up(reach_, 2);
}

bool FilterChain::reads(int input) const {
  return std::ranges::any_of(plans_, [&](const Plan& plan) { return plan.reads(input); });
}

bool FilterChain::reads_heat() const {
  return reads(FilterInput::heat);
}

void FilterChain::apply(DeviceContext& context, const Picture& source, const models::Grid* heat,
                        const Picture& target) const {
  const Size size = source.format.size;
  const PlaneBatch<float> none;
  const std::array extras{reads_heat() ? stretched(context, *heat, size) : none,
                          reads(across) ? ramp(context, size, {1.0F / size.width, 0}) : none,
                          reads(down) ? ramp(context, size, {0, 1.0F / size.height}) : none};
  const auto work = [&](Rect area) { apply_within(context, source, extras, area, target); };
  const auto for_tiles = context.kernels().for_tiles;
  if (for_tiles != nullptr && reach_ <= kMostReachInTiles) return for_tiles(size, work);
  work({0, 0, size.width, size.height});
}

void FilterChain::apply_within(DeviceContext& context, const Picture& source,
                               std::span<const PlaneBatch<float>> extras, Rect area,
                               const Picture& target) const {
  const int left = std::max(area.x - reach_, 0);
  const int top = std::max(area.y - reach_, 0);
  const Rect read{left, top,
                  std::min(area.x + area.width + reach_, source.format.size.width) - left,
                  std::min(area.y + area.height + reach_, source.format.size.height) - top};
  std::array<Planes<const float>, filter_input_count> inputs;
  std::vector<PlaneBatch<float>> parts;
  for (int input = FilterInput::heat; const PlaneBatch<float>& plane : extras) {
    inputs[input++] = parts.emplace_back(copy_of_part(context, plane, read)).view();
  }

  std::vector held{to_rgb(context, part_of(source, read))};
  for (int channel = 0; channel < 3; ++channel) inputs[channel] = held[0].view().slice(channel, 1);
  for (const Plan& plan : plans_) {
    held = context.evaluate(plan, inputs);
    std::ranges::transform(held, inputs.begin(), &PlaneBatch<float>::view);
  }
  const auto inner = [&](int channel) {
    return ImageView<float>{
        &held[channel][0](area.x - left, area.y - top), {area.width, area.height}, read.width};
  };
  from_rgb(context, {inner(0), inner(1), inner(2)}, part_of(target, area));
}

}  // namespace pulvinar::operators
