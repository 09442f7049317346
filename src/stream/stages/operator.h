#pragma once

#include <array>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/json.h"
#include "core/parameter.h"
#include "kernels/cpu/parallel.h"
#include "operators/device_context.h"
#include "stream/engine/device_pool.h"
#include "stream/engine/stage.h"
#include "stream/stages/slots.h"

namespace pulvinar::stream {

/// What one entry of `--stages`, or a caller's own step, adds to a graph.
struct Operator {
  /// Adds to the layers of one frame of a batch, on the device that draws.
  using Draw = std::function<void(const Batch&, int index, const PictureFormat&, models::Layers&)>;

  std::vector<StageDescriptor> stages;

  /// Writes one JSON value for the frame's record, from the slots `reported`.
  Slots reported{};
  std::function<void(const FrameContext&, JsonWriter&)> report{};

  Slots drawn{};
  Draw draw{};

  /// What the operators after it get in place of the picture.
  std::optional<PictureSlot> picture{};
};

/// Where an operator stands in its graph.
struct OperatorSetup {
  std::string key{};  ///< Its name in records and metrics.
  ParameterValues values{};
  std::optional<devices::DeviceId> pin{};
  int position = 0;  ///< The `instance` of its slots.
  PictureSlot picture = kPicture;
  Slot<models::Grid> heat = heat_slot(Pathway::fused);
  bool has_cuts = true;     ///< Whether kCut can be read without running the saliency model for it.
  bool has_objects = true;  ///< Whether there is a detector.
};

struct OperatorKind {
  std::string_view name;  ///< Also that of its command.
  std::string_view summary;
  std::vector<Parameter> parameters;

  /// Takes nothing of a device. Throws UsageError for values that do not go together.
  Operator (*build)(const OperatorSetup&);

  /// Pairs of a purpose and a command line, for the command's help.
  std::vector<std::array<std::string_view, 2>> examples{};

  /// What its command chooses, unless the user says otherwise.
  ParameterText in_command{};
};

/// Those that kinds.inc lists.
std::span<const OperatorKind> operator_kinds();

using DeviceWork = std::function<void(operators::DeviceContext&, Batch&)>;

/// A `make` for a stage that enqueues `work` with the operators' kernels.
std::function<std::unique_ptr<Stage>(const StageSetup&)> device_function(const DeviceWork& work);

/// Such a stage over the operator's pictures, on its device.
StageDescriptor operator_stage(const OperatorSetup& setup, Slots writes, const DeviceWork& work);

/// A `make` for a stage on the host that calls `work(frame, state)` on each stream's frames in
/// order, and on different streams at the same time.
template <class State, class Work>
auto frame_function(Work work) {
  return stage_function([work](Batch& batch) {
    constexpr std::ptrdiff_t kPixelsOfEqualCost = 25'000;
    const std::vector<std::vector<int>> streams = batch.by_stream();
    kernels::cpu::for_each_index(static_cast<int>(streams.size()), kPixelsOfEqualCost, [&](int i) {
      for (const int index : streams[i]) work(batch[index], batch.state<State>(index));
    });
  });
}

}  // namespace pulvinar::stream
