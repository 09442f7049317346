#pragma once

#include <functional>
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
  void add(const std::string& key, const Operator& source);

  /// The slots that `record_of` needs.
  [[nodiscard]] const Slots& reads() const { return reads_; }

  [[nodiscard]] Record record_of(const FrameContext& frame) const;

 private:
  using Report = std::function<void(const FrameContext&, JsonWriter&)>;

  std::optional<Pathway> pathway_;
  bool has_crop_ = false;
  std::vector<std::pair<std::string, Report>> operators_;  ///< Also those that report nothing.
  Slots reads_;
};

}  // namespace pulvinar::stream
