#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "stream/sinks/record.h"
#include "stream/stages/operator.h"

namespace pulvinar::stream {

/// Which findings a stream's records hold.
class RecordFormat {
 public:
  /// Without a `pathway` they have no cut, peak or regions.
  explicit RecordFormat(std::optional<Pathway> pathway);

  void add_crop();
  void add_objects();

  /// What events are made of: the objects if there is a detector, and otherwise the regions.
  [[nodiscard]] RegionSlot things() const { return has_objects_ ? kObjects : kRegions; }

  /// An operator, and its findings if it has any.
  void add(const std::string& key, std::optional<JsonSlot> findings);

  /// The same, with a name and the wall-clock time.
  [[nodiscard]] RecordFormat for_live(const std::string& name) const;

  /// The slots that `record_of` needs.
  [[nodiscard]] const Slots& reads() const { return reads_; }

  [[nodiscard]] Record record_of(const FrameContext& frame) const;

 private:
  std::optional<Pathway> pathway_;
  std::optional<std::string> live_name_;
  bool has_crop_ = false;
  bool has_objects_ = false;
  std::vector<std::pair<std::string, std::optional<JsonSlot>>> operators_;
  Slots reads_;
};

/// When the frame arrived, by the system's clock as it is set now.
std::chrono::system_clock::time_point wall_clock_time(const FrameContext& frame);

}  // namespace pulvinar::stream
