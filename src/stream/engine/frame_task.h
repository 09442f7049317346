#pragma once

#include <exception>
#include <memory>
#include <vector>

#include "stream/engine/schedule.h"

namespace pulvinar::stream {

class Feed;
class StageChain;

/// What the stages remember of one run of frames: an entry for each stage of the schedule.
using StageStates = std::vector<std::shared_ptr<void>>;

/// A frame, and how far it has come.
struct FrameTask {
  FrameContext frame;
  Demand demand = 0;
  std::shared_ptr<const StageStates> states;
  std::vector<char> done;  ///< For each stage of the schedule, whether it has had the frame.
  std::exception_ptr failure;

  bool ends_run = false;     ///< It is only a marker, and has no frame.
  Feed* feed = nullptr;      ///< Whose window it counts against.
  std::size_t position = 0;  ///< In its present chain.
  bool ready = false;        ///< To leave that.
};

/// A frame that is submitted to one section.
struct Request {
  std::shared_ptr<FrameTask> task;
  StageChain* chain = nullptr;
  int first_stage = 0;    ///< The section's, in the stream's schedule.
  bool due = true;        ///< If not, it passes through only to keep its place.
  bool may_wait = false;  ///< It may wait for a fuller batch.
};

}  // namespace pulvinar::stream
