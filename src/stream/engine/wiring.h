#pragma once

#include <set>
#include <span>
#include <vector>

#include "stream/engine/device_pool.h"
#include "stream/engine/stage.h"

namespace pulvinar::stream {

/// One node of a flow graph: a stage of the section, or a transfer that one of them needs.
struct NodePlan {
  static constexpr int kTransfer = -1;

  StageDescriptor stage;
  const LogicalDevice* device = nullptr;
  int index = kTransfer;   ///< Among the section's stages.
  std::set<int> inputs{};  ///< The earlier nodes whose slots it reads.
  Batch::Copies copies{};

  /// Whether a batch moves on only when the device has finished. If not, the nodes after it are on
  /// the same device, and their queues wait for an event.
  bool waits_for_device = true;
};

/// Connects `stages`, which run on `devices`, by their slots, and adds the transfers.
std::vector<NodePlan> wire(std::span<const StageDescriptor> stages,
                           std::span<const LogicalDevice* const> devices, int capacity);

}  // namespace pulvinar::stream
