#pragma once

#include <condition_variable>
#include <cstddef>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "media/segments.h"
#include "stream/sources/lane.h"
#include "stream/sources/source.h"

namespace pulvinar::stream {

/// The options for a reader of segments.
media::ReaderOptions segment_options(const Attempt& attempt);

/// A file whose segments are decoded and analysed in several lanes at once, on all the attempt's
/// units. A lane that is free claims the first segment that is left, so a fast unit does more.
class SegmentedSource final : public Source {
 public:
  /// `first` is open, on the attempt's first unit.
  SegmentedSource(const Attempt& attempt, std::vector<media::Segment> segments,
                  std::unique_ptr<Lane> first);

  [[nodiscard]] std::size_t lane_count() const { return lanes_.size(); }

  void start() override;
  std::optional<Item> next() override;
  media::PassthroughPackets trailing_passthrough() override;
  media::Damage damage() override;

 private:
  bool join_in(Lane& lane);
  void work(Lane& lane);
  const media::Segment* claim(Lane& lane);
  Lane* owner_of_current();

  const Attempt& attempt_;
  std::vector<media::Segment> segments_;
  std::optional<media::PassthroughReader> passthrough_;
  std::size_t current_ = 0;  ///< The segment that `next` is in.

  std::mutex mutex_;
  std::condition_variable_any claimed_;
  std::vector<Lane*> owners_;  ///< Of the segments that are claimed.

  std::vector<std::unique_ptr<Lane>> lanes_;
};

}  // namespace pulvinar::stream
