// A region's next crop depends on the results of its earlier ones, but not on other regions. So a
// batch is labelled in rounds: each region goes forward until it needs a result that is not ready,
// and then the crops of all of them are classified together.

#include <fmt/format.h>

#include <deque>
#include <map>
#include <utility>

#include "models/labels/window.h"
#include "stream/stages/label_track.h"
#include "stream/stages/region_cropper.h"
#include "stream/stages/stages.h"

namespace pulvinar::stream {
namespace {

struct LabelState {
  std::shared_ptr<const models::UpdatableRecogniser> recogniser;
  bool exact;  ///< It waits for results that are due, so that every run gives the same labels.
  std::shared_ptr<const models::Recogniser> model{};
  std::map<std::int64_t, LabelTrack> tracks{};
};

/// One region in one frame.
struct RegionInFrame {
  int frame;
  models::Region* region;
  bool at_once;  ///< A shot's first frame may be its only one, so what it shows is named at once.
};

/// One stream's part of a batch.
struct StreamLabelling {
  std::vector<int> frames;
  LabelState state;  ///< A copy, so that a batch that fails changes nothing.
  std::map<std::int64_t, std::deque<RegionInFrame>> unlabelled{};
};

struct PendingCrop {
  std::shared_ptr<ClassifierRequest> request;
  int frame;
  Rect window;
  RegionCropper::Crop crop{};
};

class LabelStage final : public Stage {
 public:
  LabelStage(const StageSetup& setup, std::shared_ptr<ClassifierBatcher> classifier,
             RegionSlot unlabelled, RegionSlot labelled)
      : observers_(setup.observers),
        classifier_(std::move(classifier)),
        unlabelled_(unlabelled),
        labelled_(labelled) {}

  void enqueue(Batch& batch) override {
    regions_.assign(batch.size(), {});
    streams_.clear();
    for (std::vector<int>& frames : batch.by_stream()) list_regions(batch, std::move(frames));
    run_round(batch);
  }

 private:
  /// Crops are made where the pictures are, which differs among a file's segments.
  struct DeviceCrops {
    DeviceCrops(const LogicalDevice& device, Observers observers)
        : queue(*device.device, StageClock(observers, "crop", device.label)),
          cropper(queue.queue()) {}

    StageQueue queue;
    RegionCropper cropper;
    std::vector<PendingCrop> crops;
    StageQueue::TimedSpan span;
  };

  void list_regions(Batch& batch, std::vector<int> frames) {
    const auto& before = batch.state<LabelState>(frames.front());
    StreamLabelling& stream = streams_.emplace_back(StreamLabelling{std::move(frames), before});
    stream.state.model = before.recogniser->current();
    bool is_new_model = stream.state.model != before.model;
    if (is_new_model) {
      for (auto& [id, track] : stream.state.tracks) track.restart();
    }
    for (const int index : stream.frames) {
      const bool at_once = std::exchange(is_new_model, false) || batch[index].get(kCut);
      regions_[index] = batch[index].get(unlabelled_);
      for (models::Region& region : regions_[index]) {
        stream.state.tracks.try_emplace(region.id, !at_once);
        stream.unlabelled[region.id].push_back({index, &region, at_once});
      }
    }
  }

  void run_round(Batch& batch) {
    awaited_.clear();
    for (auto& [device, on_device] : crops_by_device_) on_device.crops.clear();
    for (StreamLabelling& stream : streams_) {
      for (auto& [id, regions] : stream.unlabelled) {
        advance(batch, stream.state, stream.state.tracks.at(id), regions);
      }
    }
    for (auto& [device, on_device] : crops_by_device_) enqueue_crops(batch, on_device);
    batch.then([this, &batch] { classify_crops(batch); });
  }

  void advance(Batch& batch, const LabelState& state, LabelTrack& track,
               std::deque<RegionInFrame>& regions) {
    while (!regions.empty()) {
      const auto [index, region, at_once] = regions.front();
      const FrameContext& frame = batch[index];
      if (ClassifierRequest* late = count_due(batch, index, track);
          late != nullptr && state.exact) {
        return awaited_.push_back(late);
      }
      if (auto request = track.request(state.model, frame.time(), at_once)) {
        const LogicalDevice* device = frame.get(kPicture).device;
        crops_by_device_.try_emplace(device, *device, observers_)
            .first->second.crops.push_back(
                {std::move(request), index,
                 models::window_around(*region, frame.size, frame.pixel_aspect)});
        continue;
      }
      track.label(*region, frame.time());
      regions.pop_front();
    }
  }

  /// A model that fails ends only the streams that use it.
  static ClassifierRequest* count_due(Batch& batch, int index, LabelTrack& track) {
    try {
      return track.count_due(batch[index].time());
    } catch (...) {
      batch.fail(index, std::current_exception());
      return nullptr;
    }
  }

  static void enqueue_crops(Batch& batch, DeviceCrops& on_device) {
    if (on_device.crops.empty()) return;
    on_device.span = on_device.queue.enqueue([&] {
      for (PendingCrop& each : on_device.crops) {
        const models::InputShape shape = each.request->model()->input();
        each.crop = on_device.cropper.enqueue(batch[each.frame].get(kPicture).pixels.picture,
                                              each.window, shape.size_for({1, 1}), shape.channels);
      }
    });
    on_device.queue.queue().notify(batch.defer());
  }

  void classify_crops(Batch& batch) {
    std::vector<std::shared_ptr<ClassifierRequest>> requests;
    for (auto& [device, on_device] : crops_by_device_) {
      if (on_device.crops.empty()) continue;
      on_device.queue.account(on_device.span, static_cast<int>(on_device.crops.size()));
      for (const PendingCrop& each : std::exchange(on_device.crops, {})) {
        *requests.emplace_back(each.request)->crop() = each.crop.example();
      }
    }
    if (!requests.empty()) classifier_->submit(requests);
    if (awaited_.empty()) return publish(batch);
    batch.then([this, &batch] { run_round(batch); });
    for (ClassifierRequest* request : awaited_) {
      request->on_ready([ready = batch.defer()] { ready(nullptr); });
    }
  }

  void publish(Batch& batch) {
    for (StreamLabelling& stream : std::exchange(streams_, {})) {
      const double now = batch[stream.frames.back()].time();
      std::erase_if(stream.state.tracks,
                    [&](const auto& entry) { return entry.second.is_lost(now); });
      batch.state<LabelState>(stream.frames.front()) = std::move(stream.state);
      for (const int index : stream.frames) batch[index].set(labelled_, std::move(regions_[index]));
    }
  }

  Observers observers_;
  std::shared_ptr<ClassifierBatcher> classifier_;
  RegionSlot unlabelled_;
  RegionSlot labelled_;
  std::map<const LogicalDevice*, DeviceCrops> crops_by_device_;

  // Of the batch at hand.
  std::vector<std::vector<models::Region>> regions_;
  std::vector<StreamLabelling> streams_;
  std::vector<ClassifierRequest*> awaited_;
};

}  // namespace

StageDescriptor label_stage(std::shared_ptr<const models::UpdatableRecogniser> recogniser,
                            const std::shared_ptr<ClassifierBatcher>& classifier,
                            RegionSlot unlabelled, RegionSlot labelled) {
  const auto start = [own = std::move(recogniser)](const StreamFormat& format) {
    return std::make_shared<LabelState>(LabelState{own, !format.live || format.still});
  };
  return {.name = "label",
          .variant = fmt::to_string(fmt::ptr(classifier)),
          .reads = {unlabelled, kCut},
          .reads_in_place = {kPicture},
          .writes = {labelled},
          .ordered = true,
          .make_state = start,
          .make = stage_factory<LabelStage>(classifier, unlabelled, labelled)};
}

}  // namespace pulvinar::stream
