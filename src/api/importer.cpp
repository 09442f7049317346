#include "api/importer.h"

#include <cstdint>
#include <vector>

#include "kernels/kernel_table.h"
#include "kernels/operator_table.h"

namespace pulvinar::api {

Importer::Importer(devices::Queue& queue, const Surface::Kind& kind) : queue_(queue) {
  if (!kind.is_rgb() && !kind.is_grey() && !kind.needs_unpacking()) return;
  own_ = devices::allocate_picture(queue.device().memory(), kind.format);
  if (kind.needs_unpacking()) return;
  if (kind.is_rgb()) {
    converter_ = kernels::kernels_for(queue.device()).make_rgb_converter(queue);
    return;
  }
  const ImageView<std::uint8_t> cb = own_.picture.cb;
  const std::vector<std::uint8_t> neutral(cb.stride * cb.size.height, 128);
  queue.copy(cb.data, neutral.data(), neutral.size());
  queue.finish();
  own_.picture.cr = cb;
}

Picture Importer::picture_of(const Surface& surface) {
  surface.await(queue_);
  if (converter_) {
    converter_->to_ycbcr(surface.rgb(), own_.picture);
  } else if (surface.kind().needs_unpacking()) {
    const auto sweep = kernels::kernels_for(queue_.device()).operators->sweep;
    const auto sources = surface.samples();
    for (int index = 0; const kernels::Samples& target : kernels::samples_of(own_.picture)) {
      const kernels::Samples& source = sources[index++];
      sweep(queue_, kernels::UnpackSamples{source, target, source.plane.size != target.plane.size},
            target.plane.size, 1);
    }
  } else if (surface.kind().is_grey()) {
    own_.picture.luma = surface.picture().luma;
  } else {
    return surface.picture();
  }
  return own_.picture;
}

}  // namespace pulvinar::api
