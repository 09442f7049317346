#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "api/canvas_renderer.h"
#include "stream/jobs/operator_session.h"

namespace pulvinar::api {

/// One device of a Vision, and the way to it from the caller's frames and back.
class VisionDevice : public stream::OperatorSession {
 public:
  using OperatorSession::OperatorSession;

  /// A complete picture on the device. It may view the caller's pixels.
  devices::PictureBuffer import(const Surface& surface);

  /// Writes a picture of the device, in the source's format, to `target`.
  void write(const devices::PictureBuffer& picture, const Surface& source, const Surface& target);

  /// Packed red, green and blue, of a complete picture of the device that is `format_for_rgb`.
  std::vector<std::uint8_t> to_rgb(const devices::PictureBuffer& picture);

  /// Frees the work space of earlier calls, unless they were for pictures of this size.
  void prepare_for(Size size);

 private:
  std::unique_ptr<devices::Queue> host_queue_ = holder(false)->make_queue();
  std::optional<CanvasRenderer> renderer_;
  Size size_;
};

}  // namespace pulvinar::api
