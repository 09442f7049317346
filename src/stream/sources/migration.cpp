#include "stream/sources/migration.h"

#include <algorithm>
#include <utility>

#include "core/log.h"
#include "stream/engine/engine.h"

namespace pulvinar::stream {

using namespace std::chrono_literals;

Migration::Migration(const Attempt& attempt, Workload work, DeviceList devices, Route& route,
                     double check_seconds)
    : attempt_(attempt),
      work_(work),
      devices_(std::move(devices)),
      route_(route),
      check_interval_(to_duration(check_seconds)) {}

void Migration::note_frame(bool late) {
  const Clock::time_point now = Clock::now();
  if (frames_++ == 0) next_check_ = now + check_interval_;
  late_frames_ += static_cast<int>(late);
  if (now < next_check_) return;
  const bool is_late = 2 * std::exchange(late_frames_, 0) > std::exchange(frames_, 0);
  // One bad second may be a hiccup, as while another decoder starts.
  const bool overloaded = std::exchange(was_late_, is_late) && is_late;
  if (preparing_.valid() || next_ || previous_) return;

  DeviceList candidates = attempt_.engine.devices().working();
  std::erase_if(candidates, [&](const auto* each) { return !contains(devices_, each); });
  candidates = route_.admission.load->better_devices(candidates, overloaded, now);
  if (candidates.empty()) return;
  // Making the stages there takes too long for this thread.
  preparing_ = std::async(std::launch::async, &Migration::prepare, this, candidates);
}

std::optional<Migration::Route> Migration::prepare(const DeviceList& devices) const {
  try {
    std::optional<Admission> admission = try_admit(attempt_.engine, work_, devices);
    if (!admission) return std::nullopt;
    admission->memory->set_open(false);  // Nobody is to wait for its key frame.
    Feed& feed = attempt_.router.add_successor(admission->placement, work_.format, work_.pace);
    return Route{std::move(*admission), &feed};
  } catch (const DeviceError& error) {
    log::debug("{}: staying where it is, after: {}", attempt_.name, error.what());
    attempt_.engine.devices().retire_broken();
    return std::nullopt;
  }
}

bool Migration::step(media::Reader& reader, const media::Frame& frame,
                     const std::stop_token& stop) {
  if (previous_ && attempt_.router.remove_feed(*previous_->feed)) previous_.reset();
  if (preparing_.valid() && preparing_.wait_for(0s) == std::future_status::ready) {
    next_ = preparing_.get();
  }
  if (!next_) return false;
  if (reader_is_moving_ && !reader.moving()) {
    change_over(reader.info().pixel_aspect, stop);
    return true;
  }
  // A longer one would hold many pictures on a card that is short of room, and delay the move.
  constexpr int kLongestLeadIn = 5;
  const int lead_in = std::min(work_.schedule.overlap(), kLongestLeadIn);
  history_.push_back(frame);
  history_.back().passthrough.clear();
  history_.back().lead_in = true;
  if (std::ssize(history_) > lead_in) history_.pop_front();
  if (std::ssize(history_) == lead_in && !std::exchange(reader_is_moving_, true)) {
    const LogicalDevice& home = *next_->admission.placement.home;
    reader.move_to(home.is_gpu() ? home.device.get() : nullptr);
  }
  return false;
}

void Migration::change_over(Ratio pixel_aspect, const std::stop_token& stop) {
  previous_ = std::exchange(route_, std::move(*next_));  // NOLINT(*-optional-access)
  next_.reset();
  route_.admission.memory->set_open(true);
  route_.feed->begin_run(true);
  previous_->feed->end_run();
  for (media::Frame& frame : history_) {
    route_.feed->push(route_.feed->prepare(std::move(frame), pixel_aspect), stop);
  }
  restart();

  const std::string& place = route_.admission.placement.home->label;
  log::info("{}: moved from {} to {}, which has more room", attempt_.name,
            previous_->admission.placement.home->label, place);
  attempt_.engine.observers().monitor.update(attempt_.stream,
                                             [&](StreamStatus& status) { status.devices = place; });
}

void Migration::restart() {
  history_.clear();
  reader_is_moving_ = was_late_ = false;
  frames_ = late_frames_ = 0;
}

}  // namespace pulvinar::stream
