#include "operators/stereo.h"

#include <fmt/core.h>

#include "core/error.h"

namespace pulvinar::operators {
namespace {

namespace matching = kernels::stereo;

void check_views(Size left, Size right, int most) {
  constexpr std::ptrdiff_t kMostCells = std::ptrdiff_t{3840} * 2160 * 256;  // Two bytes each.
  if (left != right) {
    throw Error(fmt::format("the left view is {}x{} but the right is {}x{}; give two of one size",
                            left.width, left.height, right.width, right.height));
  }
  if (left.area() * std::max(most + 1, 64) > kMostCells) {
    throw Error(
        fmt::format("{}x{} pixels with {} disparities would take over 4 GB; scale the views down",
                    left.width, left.height, most + 1));
  }
}

PlaneBatch<matching::Signature> signatures_of(DeviceContext& context, Pictures views) {
  const PictureFormat& format = views[0].format;
  const auto count = static_cast<int>(views.size());
  const auto grey = context.take<std::uint8_t>(matching::with_rim(format.size), count);
  const auto signatures = context.take<matching::Signature>(format.size, count);
  for (int i = 0; i < count; ++i) {
    context.sweep(matching::Pad{views[i].luma, format.full_range, grey[i]}, grey.size());
  }
  context.sweep(matching::Census{grey.view(), signatures.view()}, format.size, count);
  return signatures;
}

}  // namespace

PlaneBatch<float> find_disparities(DeviceContext& context, Pictures left, Pictures right,
                                   const StereoSettings& settings) {
  const Size size = left[0].format.size;
  check_views(size, right[0].format.size, settings.most);
  const auto count = static_cast<int>(left.size());
  const auto from = signatures_of(context, left);
  const auto to = signatures_of(context, right);
  const auto keys = context.take<matching::Key>(size, count);
  const auto disparities = context.take<float>(size, count);
  context.kernels().follow_paths(context.space(), {from.view(), to.view(), settings.most},
                                 keys.view(), disparities.view());

  const auto claims = context.take<matching::Key>(size, count);
  const auto filled = context.take<float>(matching::with_rim(size), count);
  context.sweep(matching::Claim{keys.view(), settings.most, claims.view()}, size, count);
  context.sweep(matching::Confirm{keys.view(), claims.view(), disparities.view()}, size, count);
  context.sweep(matching::Fill{disparities.view(), filled.view()}, filled.size(), count);
  context.sweep(matching::Median{filled.view(), disparities.view()}, size, count);
  return disparities;
}

}  // namespace pulvinar::operators
