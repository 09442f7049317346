#include "kernels/cpu/parallel.h"
#include "kernels/sweep/sweep.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/sweep/sweep_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace pulvinar::kernels::cpu::HWY_NAMESPACE {
namespace {

template <class Each>
auto row_of_rule(const Each& rule, int y, int layer) {
  if constexpr (BindsRows<Each>) {
    return rule.along(y, layer);
  } else {
    return [&rule, y, layer](int x) { rule(x, y, layer); };
  }
}

/// The rule is inlined, and so vectorised for this instruction set. As it is a copy, no store can
/// be taken to change it.
template <class Each>
[[gnu::flatten]] void sweep_with(const Rule& any, Rect area, int layer) {
  const Each rule = *std::get_if<Each>(&any);
  for (int y = area.y; y < area.y + area.height; ++y) {
    const auto apply = row_of_rule(rule, y, layer);
#ifndef __clang__
#pragma GCC ivdep
#endif
    for (int x = area.x; x < area.x + area.width; ++x) apply(x);
  }
}

template <class... Each>
void sweep_one_of(const std::variant<Each...>& rule, Rect area, int layer) {
  static constexpr std::array kSweeps{&sweep_with<Each>...};
  kSweeps[rule.index()](rule, area, layer);
}

void sweep_area(const Rule& rule, Rect area, int layer) {
  sweep_one_of(rule, area, layer);
}

}  // namespace
}  // namespace pulvinar::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pulvinar::kernels::cpu {
namespace {

HWY_EXPORT(sweep_area);

template <class... Each>
std::ptrdiff_t cost_of(const std::variant<Each...>& rule) {
  return std::array{Each::kCost...}[rule.index()];
}

}  // namespace

void sweep(devices::Queue& /*queue*/, const Rule& rule, Size size, int layers) {
  const std::ptrdiff_t cost = cost_of(rule);
  const bool one_row = size.height == 1;
  for_each_index(layers, size.area() * cost, [&](int layer) {
    for_each_range(one_row ? size.width : size.height, one_row ? cost : size.width * cost,
                   [&](int first, int end) {
                     const Rect area = one_row ? Rect{first, 0, end - first, 1}
                                               : Rect{0, first, size.width, end - first};
                     HWY_DYNAMIC_DISPATCH(sweep_area)(rule, area, layer);
                   });
  });
}

}  // namespace pulvinar::kernels::cpu
#endif
