#include "api/box_labeller.h"

#include <future>
#include <map>
#include <utility>

#include "models/detection/box.h"
#include "models/labels/window.h"
#include "stream/stages/label_track.h"

namespace pulvinar::api {

BoxLabeller::BoxLabeller(std::shared_ptr<devices::Device> device, const Surface::Kind& kind,
                         std::shared_ptr<stream::ClassifierBatcher> classifier)
    : device_(std::move(device)), kind_(kind), classifier_(std::move(classifier)) {}

std::vector<Label> BoxLabeller::label(const std::shared_ptr<const models::Recogniser>& model,
                                      const Surface& surface, Ratio pixel_aspect,
                                      std::span<const Rect> boxes) {
  if (boxes.empty()) return {};
  const Size size = kind_.format.size;
  const models::InputShape shape = model->input();
  const Picture picture = importer_.picture_of(surface);
  std::map<std::size_t, stream::RegionCropper::Crop> crops;
  for (std::size_t index = 0; index < boxes.size(); ++index) {
    const auto box = models::Box::of(boxes[index]);
    if (box.share_within(models::Box::of({0, 0, size.width, size.height})) == 0) continue;
    const Rect window = models::window_around(box.pixels_in(size), size, pixel_aspect);
    crops[index] = cropper_.enqueue(picture, window, shape.size_for({1, 1}), shape.channels);
  }
  queue_->finish();

  std::vector<std::shared_ptr<stream::ClassifierRequest>> requests;
  for (const auto& [index, crop] : crops) {
    *requests.emplace_back(std::make_shared<stream::ClassifierRequest>(model))->crop() =
        crop.example();
  }
  classifier_->submit(requests);
  std::vector<Label> labels(boxes.size());
  for (auto next = requests.begin(); const auto& [index, crop] : crops) {
    stream::ClassifierRequest& request = **next++;
    const auto ready = std::make_shared<std::promise<void>>();
    request.on_ready([ready] { ready->set_value(); });
    ready->get_future().wait();
    const models::Classification result = request.result().value();
    if (stream::is_sure(result))
      labels[index] = {model->classes().at(result.label), result.confidence};
  }
  return labels;
}

}  // namespace pulvinar::api
