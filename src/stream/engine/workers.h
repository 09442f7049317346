#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>

namespace pulvinar::stream {

/// The TBB threads: one for each core, even where there is only one. TBB would leave one core to
/// the thread that waits for a graph, but the threads that feed ours never do. All the Workers of
/// one size in a process share an arena, since among more arenas than cores TBB starves some.
class Workers {
 public:
  /// With `most`, only so many of them, if that is at most half.
  explicit Workers(int most = 0);
  ~Workers();

  /// Waits for `work`. Its parallel loops, and a graph that it constructs, run on these threads.
  void execute(const std::function<void()>& work);

  /// Runs `task` on one of them, after those that were enqueued before. It must not throw.
  void enqueue(std::function<void()> task);

  /// While `work` waits in a parallel loop, this thread starts no unrelated task, which would hold
  /// `work` up for all its length.
  static void isolate(const std::function<void()>& work);

 private:
  struct Arena;
  std::shared_ptr<Arena> arena_;
};

/// A thread for tasks that block. They run in order, and must not throw.
class SerialThread {
 public:
  void enqueue(std::function<void()> task);

 private:
  void serve(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any added_;
  std::deque<std::function<void()>> tasks_;
  std::jthread thread_{[this](const std::stop_token& stop) { serve(stop); }};
};

}  // namespace pulvinar::stream
