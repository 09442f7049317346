#pragma once

#include <memory>

#include "api/surface.h"
#include "devices/picture_buffer.h"

namespace pulvinar::api {

/// Shows surfaces of one kind to the engine as Y'CbCr. The queue must outlive it.
class Importer {
 public:
  Importer(devices::Queue& queue, const Surface::Kind& kind);

  /// For later work of the queue, and until the next call. Only what must be converted is copied.
  Picture picture_of(const Surface& surface);

 private:
  devices::Queue& queue_;
  devices::PictureBuffer own_;  ///< What is converted, or the chroma that grey lacks.
  std::unique_ptr<kernels::RgbConverter> converter_;
};

}  // namespace pulvinar::api
