#pragma once

#include "devices/picture_buffer.h"
#include "models/view/renderer.h"
#include "stream/analysis/site.h"
#include "stream/outputs/attention.h"
#include "stream/stage_clock.h"

namespace pulvinar::stream {

/// Draws one stream's view on the pictures that one unit holds. Its methods wait for that unit.
class Easel {
 public:
  Easel(const Unit& unit, const PictureFormat& format, const models::ViewSettings& view,
        StageClock clock);

  [[nodiscard]] const PictureFormat& format() const { return renderer_.output_format(); }

  /// The drawing is on the same unit.
  devices::PictureBuffer draw(const Picture& source, const Attention& attention,
                              const models::Layers& layers);

  devices::PictureBuffer to_host(const devices::PictureBuffer& drawing);

 private:
  devices::Device& device_;
  StageQueue queue_;
  models::Renderer renderer_;
};

}  // namespace pulvinar::stream
