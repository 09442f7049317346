#include "models/reframe/composition.h"

#include <algorithm>
#include <array>
#include <vector>

namespace pulvinar::models {
namespace {

using kernels::Component;
using kernels::Components;
using kernels::Resampling;

template <class Sample>
constexpr int kLevel = sizeof(Sample) == 1 ? 1 : 4;  ///< One of eight bits.

template <class Sample>
Rect all_of(const Components<Sample>& picture) {
  return {0, 0, picture[0].plane.size.width, picture[0].plane.size.height};
}

template <class Sample>
Resampling<Sample> cropping(const Components<Sample>& source, const Crop& crop,
                            const Components<Sample>& target, Rect to, float blur = 1) {
  return kernels::resampling(source, crop.corner, crop.size, target, to, blur);
}

/// Halves what is above the black of limited range.
template <class Sample>
Resampling<Sample> dimmed(Resampling<Sample> step) {
  step[0].dims_above = 16 * kLevel<Sample>;
  return step;
}

/// The blur is cheap, as it works on a small copy.
template <class Sample>
std::vector<Resampling<Sample>> backdrop(const Components<Sample>& source, const Crop& crop,
                                         const Components<Sample>& target, Sample* work_space) {
  constexpr float kBlur = 4;
  const Size size = largest_within(kBackdropSize, 1.0 * crop.size.width / crop.size.height);
  const Planes<Sample> planes{work_space, size, kBackdropPlanes};
  const Components<Sample> small{{{planes[0]}, {planes[1]}, {planes[2]}}};
  const Components<Sample> blurred{{{planes[3]}, {planes[4]}, {planes[5]}}};
  return {cropping(source, crop, small, all_of(small)),
          dimmed(cropping(small, {{}, size}, blurred, all_of(small), kBlur)),
          kernels::resampling(blurred, target)};
}

/// Where all of the source goes, in the middle of `output`.
Rect fitted(const CropGeometry& geometry, Rect output) {
  const double across = 1.0 * geometry.area.width / geometry.crop.width * output.width;
  const double down = 1.0 * geometry.area.height / geometry.crop.height * output.height;
  const Size size = largest_within({output.width, output.height}, across / down);
  return {(output.width - size.width) / 4 * 2, (output.height - size.height) / 4 * 2, size.width,
          size.height};
}

template <class Sample>
void fill(const Component<Sample>& component, int level) {
  for (int y = 0; y < component.plane.size.height; ++y) {
    for (int x = 0; x < component.plane.size.width; ++x) {
      component.at(x, y) = static_cast<Sample>(level * kLevel<Sample>);
    }
  }
}

template <class Sample>
void outline(const Components<Sample>& picture, Rect box) {
  constexpr std::array kYellow{210, 16, 146};
  constexpr int kSidePerThickness = 180;
  const Rect whole = all_of(picture);
  const int thickness =
      round_up(ceil_div(std::min(whole.width, whole.height), kSidePerThickness), 2);
  const int wide = std::min(thickness, box.width);
  const int high = std::min(thickness, box.height);
  for (const Rect side : {Rect{box.x, box.y, box.width, high}, Rect{box.x, box.y, wide, box.height},
                          Rect{box.x, (box.y + box.height - high) & ~1, box.width, high},
                          Rect{(box.x + box.width - wide) & ~1, box.y, wide, box.height}}) {
    for (int index = 0; index < 3; ++index) fill(picture[index].part(side), kYellow.at(index));
  }
}

}  // namespace

template <class Sample>
std::vector<Resampling<Sample>> composition(const Components<Sample>& source,
                                            const Framing& framing, const CropGeometry& geometry,
                                            const Components<Sample>& target, Sample* work_space) {
  // Filters then repeat the picture's edge, instead of reaching into its bars.
  Components<Sample> content = source;
  for (Component<Sample>& each : content) each = each.part(geometry.area);
  const auto within = [&](Crop crop) {
    crop.corner.x -= static_cast<float>(geometry.area.x);
    crop.corner.y -= static_cast<float>(geometry.area.y);
    return crop;
  };
  std::vector<Resampling<Sample>> steps;
  const auto add_crop = [&](const Crop& crop, Rect to) {
    if (to.width > 0 && to.height > 0) steps.push_back(cropping(content, within(crop), target, to));
  };
  Rect first = all_of(target);
  if (framing.layout == Layout::fit) {
    const Point middle = geometry.centre_of(framing.crop);
    steps =
        backdrop(content, within(geometry.crop_around(middle, geometry.crop)), target, work_space);
    first = fitted(geometry, first);
  }
  if (framing.second) {
    Rect second = first;
    if (geometry.stacks_panes) {
      second.y = first.height = first.height / 4 * 2;
      second.height -= second.y;
    } else {
      second.x = first.width = first.width / 4 * 2;
      second.width -= second.x;
    }
    add_crop(*framing.second, second);
  }
  add_crop(framing.crop, first);
  return steps;
}

template <class Sample>
void preview(const Components<Sample>& source, const Framing& framing,
             const Components<Sample>& target) {
  kernels::cpu::resample(dimmed(kernels::resampling(source, target)));
  const auto box_of = [](const Crop& crop) {
    return Rect{static_cast<int>(crop.corner.x) & ~1, static_cast<int>(crop.corner.y) & ~1,
                crop.size.width, crop.size.height};
  };
  std::vector boxes{box_of(framing.crop)};
  if (framing.second) boxes.push_back(box_of(*framing.second));
  for (const Rect& box : boxes) {
    const Point corner{static_cast<float>(box.x), static_cast<float>(box.y)};
    kernels::cpu::resample(cropping(source, {corner, {box.width, box.height}}, target, box));
  }
  for (const Rect& box : boxes) outline(target, box);
}

template std::vector<Resampling<std::uint8_t>> composition(const Components<std::uint8_t>&,
                                                           const Framing&, const CropGeometry&,
                                                           const Components<std::uint8_t>&,
                                                           std::uint8_t*);
template std::vector<Resampling<std::uint16_t>> composition(const Components<std::uint16_t>&,
                                                            const Framing&, const CropGeometry&,
                                                            const Components<std::uint16_t>&,
                                                            std::uint16_t*);
template void preview(const Components<std::uint8_t>&, const Framing&,
                      const Components<std::uint8_t>&);
template void preview(const Components<std::uint16_t>&, const Framing&,
                      const Components<std::uint16_t>&);

}  // namespace pulvinar::models
