#include "operators/rgb_planes.h"

namespace pulvinar::operators {
namespace {

template <template <int, int> class Conversion>
void convert(DeviceContext& context, const Picture& picture, const kernels::RgbPlanes& planes) {
  const PictureFormat& format = picture.format;
  const kernels::ColorCoding coding(format);
  const auto rule = [&]() -> kernels::Rule {
    if (format.layout == ChromaLayout::planar_444) return Conversion<1, 1>{picture, coding, planes};
    if (format.size.width % 2 == 1)
      return Conversion<2, kernels::kAnyStep>{picture, coding, planes};
    if (format.chroma_step() == 1) return Conversion<2, 1>{picture, coding, planes};
    return Conversion<2, 2>{picture, coding, planes};
  };
  context.sweep(rule(), format.chroma_size());
}

}  // namespace

PlaneBatch<float> to_rgb(DeviceContext& context, const Picture& picture) {
  const auto planes = context.take<float>(picture.format.size, 3);
  convert<kernels::ToRgb>(context, picture, {planes[0], planes[1], planes[2]});
  return planes;
}

PlaneBatch<std::uint8_t> pack_rgb(DeviceContext& context, Pictures pictures) {
  const PictureFormat& format = pictures[0].format;
  const auto planes = context.take<std::uint8_t>({3 * format.size.width, format.size.height},
                                                 static_cast<int>(pictures.size()));
  for (int index = 0; const Picture& picture : pictures) {
    context.sweep(kernels::PackRgb{picture, kernels::ColorCoding(format), planes[index++]},
                  format.size);
  }
  return planes;
}

void from_rgb(DeviceContext& context, const kernels::RgbPlanes& planes, const Picture& picture) {
  convert<kernels::FromRgb>(context, picture, planes);
}

}  // namespace pulvinar::operators
