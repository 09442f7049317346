#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

namespace pulvinar::kernels::cpu {

/// Calls `work(first, end)` on ranges that cover 0 to `count`, in parallel if there are enough
/// pixels to outweigh the overhead. No result may depend on where the ranges are cut.
void for_ranges(int count, std::ptrdiff_t pixels_each, const std::function<void(int, int)>& work);

template <class Work>
void for_each_range(int count, std::ptrdiff_t pixels_each, const Work& work) {
  for_ranges(count, pixels_each, std::cref(work));  // A reference needs no allocation.
}

template <class Work>
void for_each_index(int count, std::ptrdiff_t pixels_each, const Work& work) {
  for_each_range(count, pixels_each, [&](int first, int end) {
    for (int index = first; index < end; ++index) work(index);
  });
}

/// How many frames of this many pixels to work on at once. Large ones go in turn, as their rows
/// keep the cores busy and their workspace is large.
int frames_at_once(std::ptrdiff_t pixels_each);

/// One workspace for each frame that is being worked on, made when first needed.
template <class Workspace>
class Workspaces {
 public:
  explicit Workspaces(std::function<std::unique_ptr<Workspace>()> make) : make_(std::move(make)) {}

  /// Calls `work(frame, workspace)` for each frame of a batch.
  template <class Work>
  void for_each_frame(int count, std::ptrdiff_t pixels_each, const Work& work) {
    const int group = frames_at_once(pixels_each);
    for (int first = 0; first < count; first += group) {
      for_each_index(std::min(group, count - first), pixels_each, [&](int index) {
        auto workspace = take();
        work(first + index, *workspace);
        const std::scoped_lock lock(mutex_);
        idle_.push_back(std::move(workspace));
      });
    }
  }

 private:
  std::unique_ptr<Workspace> take() {
    std::unique_lock lock(mutex_);
    if (idle_.empty()) {
      lock.unlock();
      return make_();
    }
    auto workspace = std::move(idle_.back());
    idle_.pop_back();
    return workspace;
  }

  std::function<std::unique_ptr<Workspace>()> make_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Workspace>> idle_;
};

}  // namespace pulvinar::kernels::cpu
