#include "api/canvas_renderer.h"

#include <utility>

#include "kernels/kernel_table.h"
#include "kernels/operator_table.h"

namespace pulvinar::api {

CanvasRenderer::CanvasRenderer(std::shared_ptr<devices::Device> device, const Surface::Kind& kind)
    : device_(std::move(device)),
      kind_(kind),
      queue_(device_->make_queue()),
      importer_(*queue_, kind),
      converter_(kernels::kernels_for(*device_).make_rgb_converter(*queue_)) {}

const Picture& CanvasRenderer::scratch() {
  if (!scratch_.owner) scratch_ = devices::allocate_picture(device_->memory(), kind_.format);
  return scratch_.picture;
}

void CanvasRenderer::pack(const Picture& drawing, const Surface& source, const Surface& target) {
  const auto sweep = kernels::kernels_for(*device_).operators->sweep;
  for (int index = 0; index < 3; ++index) {
    const kernels::Samples from = kernels::samples_of(drawing)[index];
    const kernels::Samples to = target.samples()[index];
    sweep(*queue_,
          kernels::PackSamples{from, source.samples()[index], to, from.plane.size != to.plane.size},
          to.plane.size, 1);
  }
}

void CanvasRenderer::draw(const models::ViewSettings& view, const Heat& heat,
                          const stream::Record& record, const models::Layers& layers,
                          const Surface& source, const Surface& target) {
  if (!renderer_ || view.view != view_.view || view.opacity != view_.opacity) {
    renderer_.emplace(*queue_, kind_.format, view);
    view_ = view;
  }
  const std::span<const models::Grid> grids = heat.panel;
  const auto shown = view.view == models::View::panel ? grids : grids.subspan(heat.chosen, 1);

  // The renderer needs all three planes, and cannot draw in place.
  const bool direct =
      !kind_.is_rgb() && !kind_.is_grey() && !kind_.needs_unpacking() && !target.overlaps(source);
  const Picture drawing = direct ? target.picture() : scratch();
  renderer_->draw(models::Drawing{importer_.picture_of(source), shown,
                                  record.objects ? *record.objects : record.regions, drawing,
                                  &layers, record.objects.has_value()});

  if (kind_.is_rgb()) {
    const bool over_source = view.view != models::View::map && view.view != models::View::panel;
    converter_->to_rgb(drawing, source.rgb(), over_source, target.rgb());
  } else if (kind_.needs_unpacking()) {
    pack(drawing, source, target);
  } else if (kind_.is_grey()) {
    const ImageView<std::uint8_t> luma = target.picture().luma;
    queue_->copy_rows(luma.data, luma.stride, drawing.luma.data, drawing.luma.stride,
                      luma.size.width, luma.size.height);
  } else if (!direct) {
    devices::copy_picture(*queue_, target.picture(), drawing);
  }
  queue_->finish();
}

}  // namespace pulvinar::api
