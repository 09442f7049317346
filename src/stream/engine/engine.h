#pragma once

// The engine runs streams. A stream is a Source, a Graph of stages, and Sinks. None of these calls
// another: a frame's FrameContext carries typed slots between them, and the engine, which knows
// none of them by name, decides what runs when and where.
//
//   source threads        TBB workers and devices                             the stream's thread
//   decode, scale  --> [parallel sections] --> reorder --> [ordered sections] --> sinks
//
// Schedule     drops the stages that no sink needs, and divides the rest into sections: consecutive
//              stages that want the same batches.
// Batcher      runs one section, as a TBB FlowGraph, for all the streams that have the same stages
//              on the same devices. It batches whatever is waiting. `wire` adds the transfers.
// Feed         is where one decoder's frames enter. Its window is the back-pressure: when that is
//              full a file waits, and a live input drops its oldest frame.
// FrameRouter  moves one stream's frames from section to section, and puts segments back in order.
// Admission    gives a decoder its devices: the least loaded by the Balancer, among those where the
//              MemoryBudget has room.
// Stream       is the thread that opens the source and calls the sinks. If a device fails, it opens
//              the source again on the others, at the first frame that the sinks have not had.
//
// A worker never waits: a stage enqueues its work, and the device calls back. Whatever blocks, such
// as a socket, a decoder, an encoder or a user's code, has a thread of its own.
//
// Locks are taken in this order: a router's, a batcher's, a flow graph's.

#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "stream/engine/balancer.h"
#include "stream/engine/batcher.h"
#include "stream/engine/memory_budget.h"
#include "stream/engine/stream.h"

namespace pulvinar::stream {

/// Owns the devices, and the stages that streams share on them. Thread safe. It must outlive its
/// streams, and the observers must outlive it.
class Engine {
 public:
  Engine(std::span<const std::shared_ptr<devices::Device>> devices, Observers observers);

  /// Starts a stream, at any time. Throws std::system_error if the system has no thread left.
  std::unique_ptr<Stream> add_stream(StreamSpec spec);

  [[nodiscard]] DevicePool& devices() { return devices_; }
  [[nodiscard]] Workers& workers() { return workers_; }
  [[nodiscard]] Observers observers() const { return observers_; }
  [[nodiscard]] Balancer& balancer() { return balancer_; }
  [[nodiscard]] MemoryBudget& memory_budget() { return memory_budget_; }

  /// Held while the device is timed.
  [[nodiscard]] std::mutex& timing_mutex(const LogicalDevice& device) {
    return timing_.at(&device);
  }

  /// Frees the stages that no stream is using, and the pools' idle memory.
  void reclaim_memory();

  /// One that other streams may be using already. `devices` has an entry for each of `stages`.
  std::shared_ptr<Batcher> batcher(std::span<const StageDescriptor> stages,
                                   std::span<const LogicalDevice* const> devices,
                                   const LogicalDevice& home, const StreamFormat& format);

 private:
  struct Shared {
    std::string key;
    StageDescriptor::Extent extent;
    std::shared_ptr<Batcher> kept;  ///< Null if it goes with its last stream.
    std::weak_ptr<Batcher> batcher;
  };

  bool drop_idle(StageDescriptor::Extent extent);

  Observers observers_;
  Workers workers_;
  DevicePool devices_;
  Workers gpu_workers_;
  Workers live_gpu_workers_;
  Balancer balancer_{devices_.all()};
  MemoryBudget memory_budget_{devices_, [this] { reclaim_memory(); }};
  std::map<const LogicalDevice*, std::mutex> timing_;

  std::mutex mutex_;
  std::vector<Shared> shared_;  ///< The latest to be asked for is last.
};

}  // namespace pulvinar::stream
