#include "watch/storage/outage.h"

#include <utility>

#include "core/error.h"
#include "core/log.h"

namespace pulvinar::watch {

Outage::Outage(std::string output, std::function<void(const std::string&)> report)
    : output_(std::move(output)), report_(std::move(report)) {}

void Outage::note_failure(const std::string& cause) {
  const std::scoped_lock lock(mutex_);
  if (report_) report_(cause);
  if (std::exchange(failed_at_, std::chrono::steady_clock::now())) return;
  log::warning("{} has stopped, and the analysis goes on: {}", output_, cause);
}

void Outage::note_success() {
  constexpr std::chrono::seconds kSettled{3};
  const std::scoped_lock lock(mutex_);
  if (!failed_at_ || std::chrono::steady_clock::now() - *failed_at_ < kSettled) return;
  failed_at_.reset();
  if (report_) report_("");
  log::info("{} goes on", output_);
}

bool Outage::attempt(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    note_failure(error.what());
    return false;
  }
  note_success();
  return true;
}

}  // namespace pulvinar::watch
