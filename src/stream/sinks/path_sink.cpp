#include <algorithm>

#include "options/path_file.h"
#include "stream/sinks/sinks.h"
#include "stream/stages/reframe_stages.h"

namespace pulvinar::stream {
namespace {

/// Whether `later` only holds what `earlier` ends with.
bool continues(const models::PathShot& earlier, const models::PathShot& later) {
  const auto is_at_end = [&](const models::Key& key) {
    return key.centre == earlier.keys.back().centre;
  };
  return later.layout == earlier.layout && later.panes == earlier.panes &&
         std::ranges::all_of(later.keys, is_at_end);
}

/// Writes each shot when it has ended.
class PathSink final : public Sink {
 public:
  PathSink(const std::string& target, const SinkOptions& options) : file_(target, options) {}

  void write(const FrameContext& frame) override {
    const auto& [excerpt, first_key] = frame.get(kPathExcerpt);
    if (shot_ && shot_->start != excerpt.start) end_shot(excerpt.start);
    if (!shot_) shot_ = excerpt;
    shot_->keys.resize(first_key);
    shot_->keys.insert(shot_->keys.end(), excerpt.keys.begin(), excerpt.keys.end());
  }

  void finish(const media::PassthroughPackets& /*trailing*/) override {
    if (shot_) write_shot();
  }
  void commit() override { file_.commit(); }

 private:
  /// A transition is often taken for several cuts, which would clutter the file.
  void end_shot(double time) {
    constexpr double kBriefSeconds = 0.5;
    if (time - shot_->start >= kBriefSeconds || !written_ || !continues(*written_, *shot_))
      write_shot();
    shot_.reset();
  }

  void write_shot() {
    file_.append((written_ ? "" : options::path_file_header()) + options::to_toml(*shot_));
    written_ = shot_;
  }

  ByteSink file_;
  std::optional<models::PathShot> shot_;
  std::optional<models::PathShot> written_;  ///< The latest.
};

}  // namespace

std::optional<SinkDescriptor> path_sink(const SinkSetup& setup) {
  if (setup.job.path_output.empty()) return std::nullopt;
  const auto open = [target = setup.job.path_output,
                     options = setup.file_options()](const SourceInfo& source) {
    return std::make_unique<PathSink>(target, options(source));
  };
  return SinkDescriptor{.name = "write path", .reads = {kPathExcerpt}, .open = open};
}

}  // namespace pulvinar::stream
