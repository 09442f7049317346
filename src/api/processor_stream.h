#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>

#include "api/access.h"
#include "api/box_labeller.h"
#include "api/canvas_renderer.h"
#include "api/frame_clock.h"
#include "api/shared_engine.h"
#include "stream/jobs/models.h"

namespace pulvinar::api {

/// The work of a Processor, whose header describes it. Its stream is a series of sequences: frames
/// of one kind that follow from one another.
class ProcessorStream {
 public:
  ProcessorStream(std::shared_ptr<SharedEngine> shared, const Options& options, int stream);

  void push(const Frame& frame);
  std::optional<Result> pop();
  void draw(const Result& result, const Frame& frame, const Canvas& canvas);
  std::vector<Label> recognize(const Frame& frame, std::span<const Rect> boxes);

  /// They differ only in options of the scope `drawing`.
  void set_options(const Options& options);

  void reset() { sequence_.reset(); }
  void discard();

  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] int pending() const { return static_cast<int>(pending_.size()); }
  [[nodiscard]] int depth() const { return depth_; }
  [[nodiscard]] stream::DevicePool& devices() const { return shared_->engine.devices(); }
  [[nodiscard]] const auto& recogniser() const { return recogniser_; }

 private:
  struct Sequence;

  [[nodiscard]] const options::Settings& settings() const;
  [[nodiscard]] std::shared_ptr<const stream::Preset> make_preset() const;
  [[nodiscard]] const stream::LogicalDevice& holder_of(const Surface::Kind& kind) const;
  void start_sequence(const Surface::Kind& kind, Size analysis);
  Result result_of(const stream::FrameContext& frame, const Sequence& sequence);

  std::shared_ptr<SharedEngine> shared_;
  Options options_;
  int stream_;
  options::Placement placement_;
  stream::Models models_;
  std::shared_ptr<models::UpdatableRecogniser> recogniser_;  ///< Its own, so that no other learns.
  std::shared_ptr<std::int64_t> last_id_ = std::make_shared<std::int64_t>();
  std::shared_ptr<const stream::Preset> preset_;

  FrameClock clock_;
  std::shared_ptr<Sequence> sequence_;             ///< That the next frame may continue.
  std::deque<std::shared_ptr<Sequence>> pending_;  ///< That of each frame.
  int depth_ = 1;
  std::int64_t frames_ = 0;
  std::optional<CanvasRenderer> renderer_;
  std::optional<BoxLabeller> labeller_;
};

}  // namespace pulvinar::api
