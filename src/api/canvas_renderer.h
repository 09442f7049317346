#pragma once

#include <memory>
#include <optional>

#include "api/importer.h"
#include "api/result_state.h"
#include "models/view/renderer.h"
#include "stream/sinks/record.h"

namespace pulvinar::api {

/// Draws views on the caller's surfaces of one kind, on the device that holds them.
class CanvasRenderer {
 public:
  CanvasRenderer(std::shared_ptr<devices::Device> device, const Surface::Kind& kind);

  [[nodiscard]] const Surface::Kind& kind() const { return kind_; }

  /// Waits for the drawing.
  void draw(const models::ViewSettings& view, const Heat& heat, const stream::Record& record,
            const models::Layers& layers, const Surface& source, const Surface& target);

 private:
  const Picture& scratch();
  void pack(const Picture& drawing, const Surface& source, const Surface& target);

  std::shared_ptr<devices::Device> device_;
  Surface::Kind kind_;
  std::unique_ptr<devices::Queue> queue_;
  Importer importer_;
  std::unique_ptr<kernels::RgbConverter> converter_;
  devices::PictureBuffer scratch_;
  models::ViewSettings view_;
  std::optional<models::Renderer> renderer_;
};

}  // namespace pulvinar::api
