#include "cli/training_session.h"

#include <fmt/core.h>

#include <algorithm>

#include "cli/console.h"
#include "cli/progress_bar.h"
#include "core/error.h"
#include "core/log.h"
#include "core/text.h"
#include "stream/jobs/names.h"

namespace pulvinar::cli {

std::string model_output(const Arguments& arguments) {
  std::string output = arguments.flags.text("output");
  if (output == "-") throw UsageError("a model cannot go to standard output; name a file");
  stream::check_extension("--output", output, {".safetensors"});
  return output;
}

std::vector<std::string> names_in(const Arguments& arguments, std::string_view flag) {
  if (!arguments.has(flag)) return {};
  std::vector<std::string> names(1);
  for (const char letter : arguments.flags.text(flag)) {
    if (letter != ',') {
      names.back() += letter;
    } else if (names.back().ends_with('\\')) {
      names.back().back() = letter;
    } else {
      names.emplace_back();
    }
  }
  for (std::string& name : names) {
    if (name.ends_with('/')) name.pop_back();  // As a shell completes a folder.
    if (name.empty()) {
      throw UsageError(fmt::format("--{} has an empty name; write it as A,B", flag));
    }
    name = printable(name);
  }
  return names;
}

TrainingSession::TrainingSession(const options::Settings& settings)
    : devices_(devices::open_devices(settings.devices)), width_(status_width()) {
  std::vector<std::string> names;
  for (const auto& device : devices_.devices) {
    queues_.push_back(owned_queues_.emplace_back(device->make_queue()).get());
    names.push_back(fmt::format("{} ({})", to_string(device->id()), device->name()));
  }
  log::info("using {}{}{}", joined(names, ", "), devices_.fallback_reason.empty() ? "" : ", since ",
            devices_.fallback_reason);
}

TrainingSession::~TrainingSession() {
  if (width_ > 0) show_status("");
}

learn::ProgressAndStop TrainingSession::progress_and_stop() {
  return {[this](auto... progress) { show(progress...); }, stop_.get_token()};
}

void TrainingSession::show(std::string_view phase, std::int64_t done, std::int64_t total,
                           std::string_view note) {
  using namespace std::chrono_literals;
  const Clock::time_point now = Clock::now();
  if (phase != phase_ || done < done_) {
    phase_ = phase;
    phase_start_ = now;
    done_at_start_ = done;
  }
  const bool has_ended = done == total && done > done_at_start_ && done != done_;
  done_ = done;
  const bool is_due = now - shown_ >= (width_ > 0 ? 100ms : 10s) || (has_ended && width_ == 0);
  if (!is_due || !log::enabled(log::Level::info)) return;
  shown_ = now;

  std::vector<std::string> fields{fmt::format("{} {}/{}", phase, done, total)};
  const double seconds = std::chrono::duration<double>(now - phase_start_).count();
  if (has_ended) {
    fields.push_back(fmt::format("took {:.1f} s", seconds));
  } else if (done > done_at_start_) {
    const double each = seconds / static_cast<double>(done - done_at_start_);
    fields.push_back(clock_time(each * static_cast<double>(total - done)) + " left");
  }
  if (!note.empty()) fields.push_back(printable(note));
  if (width_ == 0) return log::write(log::Level::info, joined(fields, ", "));
  const double share =
      static_cast<double>(done) / static_cast<double>(std::max<std::int64_t>(total, 1));
  show_status(status_line(share, fields, status_width()));
}

}  // namespace pulvinar::cli
