// Where a frame is looked at depends on what the looks before it have found. So a file's batch goes
// in rounds: each stream goes forward until it needs looks that are not ready, and then all wait
// together. A live stream never waits, and takes its looks when they come.

#include <fmt/format.h>

#include <deque>
#include <map>
#include <mutex>
#include <utility>

#include "core/error.h"
#include "models/detection/object_finder.h"
#include "stream/engine/monitor.h"
#include "stream/stages/detector_queue.h"
#include "stream/stages/stages.h"

namespace pulvinar::stream {
namespace {

using DetectorPtr = std::shared_ptr<const models::Detector>;
using LookRequestPtr = std::shared_ptr<LookRequest>;

constexpr Slot<std::shared_ptr<const models::FrameMotion>> kFrameMotion{"frame motion"};
constexpr Slot<LookRequestPtr> kEarlyLook{"early look"};

/// A live stream may not, or it would drop frames.
bool waits_for_looks(const StreamFormat& format) {
  return !format.live || format.still;
}

/// A stage's way to one detector: on the GPU that holds a picture, or else on the stream's device.
class DetectorClient {
 public:
  DetectorClient(const StageSetup& setup, DetectorPtr detector, std::shared_ptr<DetectorQueues> all)
      : detector_(std::move(detector)), all_(std::move(all)), home_(setup.home) {
    // Opening a session would hold up the GPU's other work.
    if (DetectorQueue& queue = queue_on(home_); home_.is_gpu()) queue.wait_until_ready();
  }

  DetectorQueue& queue_for(const FrameContext& frame) {
    const LogicalDevice& holder = *frame.get(kPicture).device;
    return queue_on(holder.is_gpu() ? holder : home_);
  }

  LookRequestPtr request(const FrameContext& frame, std::vector<Rect> windows,
                         float least_confidence, bool may_wait) {
    auto request = std::make_shared<LookRequest>(LookRequest::Input{
        frame.get(kPicture), frame.pixel_aspect, std::move(windows), least_confidence, may_wait});
    queue_for(frame).submit(request);
    return request;
  }

 private:
  DetectorQueue& queue_on(const LogicalDevice& device) {
    const std::scoped_lock lock(mutex_);
    std::shared_ptr<DetectorQueue>& queue = queues_[&device];
    if (!queue) queue = all_->get(detector_, device);
    return *queue;
  }

  DetectorPtr detector_;
  std::shared_ptr<DetectorQueues> all_;
  const LogicalDevice& home_;
  std::mutex mutex_;
  std::map<const LogicalDevice*, std::shared_ptr<DetectorQueue>> queues_;
};

struct DetectionState {
  models::ObjectFinder finder;
  bool waits;  ///< For each frame's looks, so that every run gives the same objects.
  bool has_early_looks;
  std::int64_t earlier_ids;
  LookRequestPtr awaited{};
};

/// One stream's part of a batch.
struct StreamDetection {
  std::deque<int> frames;  ///< Those that have no objects yet.
  DetectionState* state;
  std::optional<DetectionState> before{};  ///< For a file, which will be read again if a GPU fails.
  bool has_advanced = false;               ///< To the first of `frames`.
};

class ObjectsStage final : public Stage {
 public:
  ObjectsStage(const StageSetup& setup, DetectorPtr detector, Slot<models::Grid> heat,
               RegionSlot objects, std::shared_ptr<DetectorQueues> queues)
      : detector_(setup, std::move(detector), std::move(queues)),
        heat_(heat),
        objects_(objects),
        monitor_(setup.observers.monitor) {}

  void enqueue(Batch& batch) override {
    streams_.clear();
    for (const std::vector<int>& frames : batch.by_stream()) {
      auto& state = batch.state<DetectionState>(frames.front());
      StreamDetection& stream =
          streams_.emplace_back(StreamDetection{{frames.begin(), frames.end()}, &state});
      if (state.waits) stream.before = state;
    }
    run_round(batch);
  }

 private:
  void run_round(Batch& batch) {
    constexpr std::ptrdiff_t kPixelsOfEqualCost = 25'000;
    try {
      kernels::cpu::for_each_index(static_cast<int>(streams_.size()), kPixelsOfEqualCost,
                                   [&](int i) {
                                     StreamDetection& stream = streams_[i];
                                     while (!stream.frames.empty() && find_objects(batch, stream))
                                       stream.frames.pop_front();
                                   });
    } catch (const DeviceError&) {
      for (StreamDetection& stream : streams_) {
        if (stream.before) *stream.state = std::move(*stream.before);
      }
      throw;
    }
    for (const StreamDetection& stream : streams_) {
      if (stream.frames.empty()) continue;
      batch.then([this, &batch] { run_round(batch); });
      stream.state->awaited->on_ready([ready = batch.defer()] { ready(nullptr); });
    }
  }

  /// In the first of the stream's frames. Returns false if that has to wait.
  bool find_objects(Batch& batch, StreamDetection& stream) {
    const int index = stream.frames.front();
    FrameContext& frame = batch[index];
    DetectionState& state = *stream.state;
    if (!std::exchange(stream.has_advanced, true)) {
      take_ready_looks(batch, index, state);
      state.finder.advance({frame.time(), frame.get(kCut), frame.get(kFrameMotion)},
                           frame.get(heat_));
      if (!state.awaited) start_looks(frame, state);
    }
    if (state.waits) take_ready_looks(batch, index, state);
    if (state.waits && state.awaited) return false;
    std::vector<models::Region> objects = state.finder.objects();
    for (models::Region& object : objects) object.id += state.earlier_ids;
    frame.set(objects_, std::move(objects));
    frame.set(kSuspectedObjects, state.finder.suspected_boxes());
    stream.has_advanced = false;
    return true;
  }

  void start_looks(const FrameContext& frame, DetectionState& state) {
    models::SpareLooks* spare = state.waits ? nullptr : &detector_.queue_for(frame).spare_looks();
    const std::vector<Rect> windows = state.finder.plan(frame.time(), spare);
    if (windows.empty()) return;
    state.awaited =
        state.has_early_looks
            ? frame.get(kEarlyLook)
            : detector_.request(frame, windows, state.finder.least_confidence(), !state.waits);
    state.finder.await_looks();
    monitor_.update(frame.stream,
                    [&](StreamStatus& status) { status.detector_inputs += std::ssize(windows); });
  }

  /// A network that fails ends only the streams that use it. A GPU that fails costs a camera a
  /// look.
  static void take_ready_looks(Batch& batch, int index, DetectionState& state) {
    if (!state.awaited || !state.awaited->is_ready()) return;
    std::vector<models::Look> looks;
    try {
      looks = std::exchange(state.awaited, nullptr)->looks();
    } catch (const DeviceError&) {
      if (state.waits) throw;
    } catch (...) {
      batch.fail(index, std::current_exception());
    }
    state.finder.take_looks(std::move(looks));
  }

  DetectorClient detector_;
  Slot<models::Grid> heat_;
  RegionSlot objects_;
  Monitor& monitor_;
  std::vector<StreamDetection> streams_;  ///< Of the batch at hand.
};

}  // namespace

StageDescriptor motion_stage() {
  const auto fit = [](Size analysis, Batch& batch) {
    const Planes<const float> flow = batch.planes(kFlow);
    kernels::cpu::for_each_index(batch.size(), analysis.area(), [&](int index) {
      FrameContext& frame = batch[index];
      frame.set(kFrameMotion, std::make_shared<models::FrameMotion>(flow.slice(2 * index, 2),
                                                                    analysis, frame.size));
    });
  };
  return {
      .name = "motion",
      .reads = {kFlow},
      .writes = {kFrameMotion},
      .extent = StageDescriptor::Extent::analysis,
      .loads_host = true,
      .make = stage_function([](const StageSetup& setup) { return setup.format.analysis; }, fit)};
}

StageDescriptor early_look_stage(const DetectorPtr& detector,
                                 const models::DetectionSettings& settings,
                                 const std::shared_ptr<DetectorQueues>& queues) {
  const auto connect = [detector, queues](const StageSetup& setup) {
    return DetectorClient(setup, detector, queues);
  };
  const auto request = [least = settings.least_confidence()](DetectorClient& client, Batch& batch) {
    for (int index = 0; index < batch.size(); ++index) {
      FrameContext& frame = batch[index];
      const Rect whole{0, 0, frame.size.width, frame.size.height};
      frame.set(kEarlyLook,
                batch.state<bool>(index) ? client.request(frame, {whole}, least, true) : nullptr);
    }
  };
  return {.name = "look",
          .variant = fmt::format("{} {}", fmt::ptr(detector), settings.confidence),
          .reads_in_place = {kPicture},
          .writes = {kEarlyLook},
          .make_state =
              [](const StreamFormat& format) {
                return std::make_shared<bool>(waits_for_looks(format));
              },
          .make = stage_function(connect, request)};
}

StageDescriptor objects_stage(const DetectorPtr& detector,
                              const models::DetectionSettings& settings, Slot<models::Grid> heat,
                              RegionSlot objects, std::shared_ptr<const std::int64_t> earlier_ids,
                              const std::shared_ptr<DetectorQueues>& queues) {
  const auto start = [detector, settings,
                      ids = std::move(earlier_ids)](const StreamFormat& format) {
    return std::make_shared<DetectionState>(
        DetectionState{{detector, settings, format.picture.size, format.pixel_aspect, format.still},
                       waits_for_looks(format),
                       waits_for_looks(format) && settings.sees_every_frame(),
                       ids ? *ids : 0});
  };
  Slots reads{kCut, kFrameMotion, heat};
  if (settings.sees_every_frame()) reads.push_back(kEarlyLook);
  return {.name = "objects",
          .variant = fmt::to_string(fmt::ptr(detector)),
          .reads = reads,
          .reads_in_place = {kPicture},
          .writes = {objects, kSuspectedObjects},
          .ordered = true,
          .loads_host = true,
          .make_state = start,
          .make = stage_factory<ObjectsStage>(detector, heat, objects, queues)};
}

}  // namespace pulvinar::stream
