#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "stream/engine/sink.h"
#include "stream/engine/stage.h"

namespace pulvinar::stream {

/// What is done with one stream's frames. Each stage comes after those whose slots it reads.
struct Graph {
  std::vector<StageDescriptor> stages;
  std::vector<SinkDescriptor> sinks;

  /// Ordered stages get a frame only when the sinks have done with the last. It is slower, but
  /// what a sink changes then counts from the very next frame.
  bool lockstep = false;

  /// After an interrupt, the sinks still get the frames that wait in the look-ahead.
  bool drains = true;
};

/// Whom a frame is computed for, one bit each.
using Demand = std::uint64_t;

/// The parts of a frame's way, in order.
enum class Phase {
  source,    ///< On the thread that reads it.
  parallel,  ///< Segments of a file are here at the same time.
  ordered,
  delayed,  ///< After the look-ahead.
};

/// Consecutive stages that a batch goes through together.
struct Section {
  Phase phase = Phase::source;
  int first = 0;  ///< Among the schedule's stages.
  int count = 0;
  Demand demand = 0;              ///< Other frames skip it.
  std::map<SlotId, Demand> kept;  ///< The slots that are still read after it.

  /// Frees the other slots.
  void trim(FrameContext& frame, Demand wanted) const;
};

/// A graph without the stages that no sink needs, in the order in which it runs.
class Schedule {
 public:
  static constexpr Demand kHistory = 1;  ///< Stages with a memory, which see even a lead-in.
  static constexpr Demand kAllFrames = 2;

  /// Throws std::logic_error if a slot is read before it is written.
  explicit Schedule(Graph graph);

  [[nodiscard]] std::span<const StageDescriptor> stages() const { return graph_.stages; }
  [[nodiscard]] std::span<const SinkDescriptor> sinks() const { return graph_.sinks; }
  [[nodiscard]] bool lockstep() const { return graph_.lockstep; }
  [[nodiscard]] bool drains() const { return graph_.drains; }

  /// The first is that of `Phase::source`, which may have no stage.
  [[nodiscard]] std::span<const Section> sections() const { return sections_; }

  /// The frames before a segment that must be read with it.
  [[nodiscard]] int overlap() const;

  /// Whether `slot` outlasts `phase` in frames that no sink has singled out.
  [[nodiscard]] bool keeps(const SlotId& slot, Phase phase) const;

  /// Roughly what a frame holds once it has left `phase`.
  [[nodiscard]] std::size_t bytes_after(Phase phase, const StreamFormat& format) const;

  /// Whether a frame that has left `phase` holds neither a picture nor another large output.
  [[nodiscard]] bool keeps_only_findings(Phase phase) const;

  /// Whether nothing reads the picture but stages that have `samples_color`.
  [[nodiscard]] bool only_samples_color() const;

  [[nodiscard]] Demand demand_of_sink(std::size_t sink) const;

  /// Asks the sinks whether they want the next frame.
  [[nodiscard]] Demand poll_demand() const;

 private:
  [[nodiscard]] std::vector<const StageDescriptor*> large_outputs_after(Phase phase) const;
  [[nodiscard]] std::map<SlotId, Demand> read_by_sinks() const;

  /// Returns whom each stage that is left works for.
  std::vector<Demand> drop_unread_stages();
  void divide(const std::vector<Demand>& demands);
  void derive_demand();

  Graph graph_;
  std::vector<Section> sections_;
};

}  // namespace pulvinar::stream
