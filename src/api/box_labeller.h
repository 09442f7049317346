#pragma once

#include <memory>
#include <span>
#include <vector>

#include "api/importer.h"
#include "pulvinar/recogniser.h"
#include "stream/stages/classifier_batcher.h"
#include "stream/stages/region_cropper.h"

namespace pulvinar::api {

/// Names boxes in the caller's surfaces of one kind. They are cropped on the device that holds
/// them.
class BoxLabeller {
 public:
  BoxLabeller(std::shared_ptr<devices::Device> device, const Surface::Kind& kind,
              std::shared_ptr<stream::ClassifierBatcher> classifier);

  [[nodiscard]] const Surface::Kind& kind() const { return kind_; }

  /// Waits for the labels.
  std::vector<Label> label(const std::shared_ptr<const models::Recogniser>& model,
                           const Surface& surface, Ratio pixel_aspect, std::span<const Rect> boxes);

 private:
  std::shared_ptr<devices::Device> device_;
  Surface::Kind kind_;
  std::shared_ptr<stream::ClassifierBatcher> classifier_;
  std::unique_ptr<devices::Queue> queue_ = device_->make_queue();
  Importer importer_{*queue_, kind_};
  stream::RegionCropper cropper_{*queue_};
};

}  // namespace pulvinar::api
