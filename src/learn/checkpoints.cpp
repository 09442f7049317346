#include "learn/checkpoints.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/error.h"
#include "core/log.h"
#include "models/files/tensor_files.h"

namespace pulvinar::learn {
namespace {

constexpr std::string_view kCheckpointFormat = "pulvinar-checkpoint";
constexpr std::string_view kCheckpointVersion = "1";

}  // namespace

Checkpoints::Checkpoints(std::filesystem::path path, std::uint64_t run, Seconds interval)
    : path_(std::move(path)), run_(fmt::format("{:016x}", run)), interval_(interval) {}

std::optional<models::TensorFile> Checkpoints::resume(bool overwrite) {
  if (std::error_code ignored; !std::filesystem::exists(path_, ignored)) return std::nullopt;
  try {
    models::TensorFile state = models::read_tensor_file(path_);
    if (state.metadata["format"] != kCheckpointFormat) throw Error("it is no checkpoint");
    if (state.metadata["version"] != kCheckpointVersion) {
      throw Error("another version of Pulvinar wrote it");
    }
    if (state.metadata["run"] != run_) throw Error("it is of other data, options or another seed");
    for (const char* key : {"format", "version", "run"}) state.metadata.erase(key);
    can_resume_ = true;
    return state;
  } catch (const Error& error) {
    const std::string cause =
        fmt::format("cannot resume from {}: {}", path_.string(), error.what());
    if (!overwrite) throw Error(cause + "; pass --overwrite to start again");
    log::warning("{}; starting again", cause);
    return std::nullopt;
  }
}

void Checkpoints::offer(const std::function<models::TensorFile()>& state, bool urgent) {
  // Checkpoints take at most a tenth of the time, however large the state or slow the disk.
  const Seconds wait = interval_ > Seconds(0) ? std::max(interval_, 9 * last_cost_) : interval_;
  const Clock::time_point start = Clock::now();
  if (path_.empty() || (!urgent && start - last_ < wait)) return;

  models::TensorFile file = state();
  file.metadata["format"] = kCheckpointFormat;
  file.metadata["version"] = kCheckpointVersion;
  file.metadata["run"] = run_;
  try {
    AtomicFile output(path_, true);
    models::write_tensor_file(file, output);
    can_resume_ = true;
    log::debug("wrote {}", path_.string());
  } catch (const Error& error) {
    log::warning("no checkpoint: {}", error.what());
  }
  last_ = Clock::now();
  last_cost_ = last_ - start;
  time_spent_ += last_cost_;
}

void Checkpoints::remove() {
  std::error_code ignored;
  std::filesystem::remove(path_, ignored);
  can_resume_ = false;
}

}  // namespace pulvinar::learn
