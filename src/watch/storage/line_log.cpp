#include "watch/storage/line_log.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <tuple>
#include <utility>

#include "core/atomic_file.h"
#include "core/error.h"
#include "watch/storage/archive.h"

namespace pulvinar::watch {

namespace fs = std::filesystem;

LineLog::LineLog(std::string target)
    : target_(std::move(target)),
      outage_("writing to " + (target_ == "-" ? "standard output" : target_)) {
  std::error_code missing;
  is_stream_ = target_ == "-" || fs::is_other(target_, missing);
  try {
    if (!is_stream_) append_to_file("");
  } catch (const Error&) {
    if (!is_disk_full(target_)) throw;
  }
}

void LineLog::write(std::string line) {
  constexpr std::size_t kMostWaiting = 20'000;
  if (worker_.backlog() >= kMostWaiting) return outage_.note_failure("it is not taking its lines");
  worker_.post([this, line = std::move(line)] {
    if (reader_gone()) return;
    outage_.attempt([&] { is_stream_ ? write_to_stream(line) : append_to_file(line); });
  });
}

void LineLog::finish() {
  stop_.request_stop();
  worker_.wait(std::chrono::minutes(1));
}

std::optional<std::string> LineLog::reader_gone() const {
  const std::scoped_lock lock(mutex_);
  return reader_gone_;
}

// It is opened for each line, so a log rotator may move or empty it at any time.
void LineLog::append_to_file(const std::string& line) const {
  const auto open_file = [&] {
    return open(target_.c_str(), O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, DEFFILEMODE);
  };
  int file = open_file();
  if (file < 0 && errno == ENOENT) {
    std::error_code shows_below;
    fs::create_directories(fs::path(target_).parent_path(), shows_below);
    file = open_file();
  }
  if (file < 0) throw_write_error(target_, errno);

  // A crash of the machine may have left half a line.
  const off_t size = lseek(file, 0, SEEK_END);
  char last = '\n';
  if (size > 0) std::ignore = pread(file, &last, 1, size - 1);
  const std::string bytes = last == '\n' ? line : '\n' + line;
  const ssize_t written = ::write(file, bytes.data(), bytes.size());
  const int error = written < 0 ? errno : written < std::ssize(bytes) ? ENOSPC : 0;
  if (error != 0 && written > 0) std::ignore = ftruncate(file, size);
  close(file);
  if (error != 0) throw_write_error(target_, error);
}

void LineLog::write_to_stream(const std::string& line) try {
  if (!stream_)
    stream_.emplace(target_, stream::SinkOptions{.live = true, .stop = stop_.get_token()});
  stream_->follow_rotation();
  stream_->append(line);
} catch (const Error& error) {
  stream_.reset();
  struct stat status {};
  std::ignore = target_ == "-" ? fstat(STDOUT_FILENO, &status) : stat(target_.c_str(), &status);
  if (!S_ISFIFO(status.st_mode) && !S_ISSOCK(status.st_mode)) throw;
  const std::scoped_lock lock(mutex_);
  reader_gone_ = error.what();
}

}  // namespace pulvinar::watch
