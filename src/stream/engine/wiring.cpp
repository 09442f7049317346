#include "stream/engine/wiring.h"

#include <algorithm>
#include <map>
#include <utility>

#include "stream/engine/transfer_stage.h"

namespace pulvinar::stream {
namespace {

class Wiring {
 public:
  explicit Wiring(int capacity) : capacity_(capacity) {}

  /// Pixels from earlier sections lie anywhere, one frame at a time. One node packs them on the
  /// device of their reader of highest priority, and other devices get them from there.
  void add_intakes(std::span<const StageDescriptor> stages,
                   std::span<const LogicalDevice* const> devices) {
    std::set<SlotId> written;
    std::map<SlotId, std::size_t> readers;
    for (std::size_t index = 0; index < stages.size(); ++index) {
      for (const SlotId& slot : stages[index].reads) {
        if (!slot.resident || written.contains(slot)) continue;
        std::size_t& reader = readers.try_emplace(slot, index).first->second;
        if (stages[index].priority > stages[reader].priority) reader = index;
      }
      written.insert(stages[index].writes.begin(), stages[index].writes.end());
    }
    std::map<const LogicalDevice*, Slots> wanted;
    for (const auto& [slot, reader] : readers) wanted[devices[reader]].push_back(slot);
    for (const auto& [device, slots] : wanted) add_transfer("intake", slots, *device, *device);
  }

  void add_stage(const StageDescriptor& stage, const LogicalDevice& device, int index) {
    std::map<const LogicalDevice*, Slots> missing;
    for (const SlotId& slot : stage.reads) {
      if (!slot.resident || readable(slot, device) != nullptr) continue;
      missing[versions_.at(slot).front().holder].push_back(versions_.at(slot).front().slot);
    }
    for (const auto& [holder, slots] : missing) {
      const bool download = holder->is_gpu() && !device.is_gpu();
      add_transfer("transfer", slots, download ? *holder : device, device);
    }

    NodePlan node{stage, &device, index};
    for (const SlotId& slot : stage.reads) {
      const SlotId own = slot.resident ? readable(slot, device)->slot : slot;
      if (own != slot) node.copies[slot] = own;
      connect(node, own);
    }
    add(std::move(node), device);
  }

  std::vector<NodePlan> finish() {
    std::map<int, bool> read_elsewhere;
    for (const NodePlan& node : nodes_) {
      for (const int input : node.inputs) {
        read_elsewhere[input] |= node.device != nodes_[input].device;
      }
    }
    for (const auto& [index, elsewhere] : read_elsewhere)
      nodes_[index].waits_for_device = elsewhere;
    return std::move(nodes_);
  }

 private:
  /// A slot, or a copy of it.
  struct Version {
    SlotId slot;
    const LogicalDevice* holder;
  };

  [[nodiscard]] const Version* readable(const SlotId& slot, const LogicalDevice& reader) const {
    const std::vector<Version>& all = versions_.at(slot);
    const auto found = std::ranges::find_if(
        all, [&](const Version& version) { return can_read(reader, *version.holder); });
    return found == all.end() ? nullptr : &*found;
  }

  void add_transfer(const char* name, const Slots& slots, const LogicalDevice& mover,
                    const LogicalDevice& target) {
    add({transfer_stage(name, slots, target, capacity_), &mover}, target);
  }

  void connect(NodePlan& node, const SlotId& slot) const {
    const auto writer = writers_.find(slot);
    if (writer != writers_.end()) node.inputs.insert(writer->second);
  }

  void add(NodePlan node, const LogicalDevice& holder) {
    for (const SlotId& slot : node.stage.reads_in_place) connect(node, slot);
    for (const SlotId& slot : node.stage.writes) {
      writers_[slot] = static_cast<int>(nodes_.size());
      versions_[{slot.name, slot.instance, slot.resident}].push_back({slot, &holder});
    }
    nodes_.push_back(std::move(node));
  }

  int capacity_;
  std::vector<NodePlan> nodes_;
  std::map<SlotId, int> writers_;
  std::map<SlotId, std::vector<Version>> versions_;
};

}  // namespace

std::vector<NodePlan> wire(std::span<const StageDescriptor> stages,
                           std::span<const LogicalDevice* const> devices, int capacity) {
  Wiring wiring(capacity);
  wiring.add_intakes(stages, devices);
  for (int index = 0; index < std::ssize(stages); ++index) {
    wiring.add_stage(stages[index], *devices[index], index);
  }
  return wiring.finish();
}

}  // namespace pulvinar::stream
