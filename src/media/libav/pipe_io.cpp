#include "media/libav/pipe_io.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>

namespace pulvinar::media {

PipeIo::PipeIo(int descriptor, Direction direction, IoDeadline& deadline)
    : descriptor_(fcntl(descriptor, F_DUPFD_CLOEXEC, 0)), deadline_(deadline) {
  constexpr int kBufferBytes = 1 << 16;
  if (descriptor_ < 0) check(AVERROR(errno), "use the pipe");
  struct stat status {};
  is_file_ = fstat(descriptor_, &status) == 0 && S_ISREG(status.st_mode);
  const bool out = direction == Direction::out;
  const bool seekable = is_file_ && !out && lseek(descriptor_, 0, SEEK_CUR) == 0;
  auto* buffer = static_cast<std::uint8_t*>(allocated(av_malloc(kBufferBytes)));
  context_ = allocated(avio_alloc_context(buffer, kBufferBytes, out ? 1 : 0, this, read, write,
                                          seekable ? seek : nullptr));
}

PipeIo::~PipeIo() {
  av_freep(&context_->buffer);
  avio_context_free(&context_);
  close(descriptor_);
}

void PipeIo::set_window(std::int64_t begin, std::optional<std::int64_t> end) {
  begin_ = begin;
  end_ = end;
  lseek(descriptor_, begin, SEEK_SET);
}

bool PipeIo::wait_until_ready(short event) const {
  constexpr int kPollMilliseconds = 50;
  pollfd request{descriptor_, event, 0};
  while (poll(&request, 1, kPollMilliseconds) <= 0) {
    if (deadline_.expired()) return false;
  }
  return true;
}

void PipeIo::patch(std::span<std::uint8_t> just_read) const {
  if (patches_.empty()) return;
  const std::int64_t end = lseek(descriptor_, 0, SEEK_CUR);
  const std::int64_t begin = end - std::ssize(just_read);
  for (const auto& [offset, bytes] : patches_) {
    const std::int64_t last = std::min(end, offset + std::ssize(bytes));
    for (std::int64_t at = std::max(begin, offset); at < last; ++at) {
      just_read[at - begin] = bytes[at - offset];
    }
  }
}

int PipeIo::read(void* self, std::uint8_t* bytes, int size) {
  const auto& io = *static_cast<PipeIo*>(self);
  if (io.end_) {
    const std::int64_t left = *io.end_ - lseek(io.descriptor_, 0, SEEK_CUR);
    size = static_cast<int>(std::clamp<std::int64_t>(left, 0, size));
  }
  while (!io.deadline_.expired() && io.wait_until_ready(POLLIN)) {
    const ssize_t count = ::read(io.descriptor_, bytes, size);
    if (count > 0) io.patch({bytes, static_cast<std::size_t>(count)});
    if (count >= 0) return count == 0 ? AVERROR_EOF : static_cast<int>(count);
    if (errno != EINTR && errno != EAGAIN) return AVERROR(errno);
  }
  return AVERROR_EXIT;
}

int PipeIo::write(void* self, compat::WrittenBytes bytes, int size) {
  const auto& io = *static_cast<PipeIo*>(self);
  // A pipe that is ready takes PIPE_BUF bytes without blocking, but perhaps no more.
  const int most = io.is_file_ ? size : PIPE_BUF;
  for (int done = 0; done < size;) {
    if (!io.wait_until_ready(POLLOUT)) return AVERROR_EXIT;
    const ssize_t count = ::write(io.descriptor_, bytes + done, std::min(most, size - done));
    if (count < 0 && errno != EINTR && errno != EAGAIN) return AVERROR(errno);
    if (count <= 0) continue;
    done += static_cast<int>(count);
    io.deadline_.renew();
  }
  return size;
}

std::int64_t PipeIo::seek(void* self, std::int64_t offset, int whence) {
  const auto& io = *static_cast<PipeIo*>(self);
  if (struct stat status{}; whence == AVSEEK_SIZE) {
    return fstat(io.descriptor_, &status) == 0 ? io.end_.value_or(status.st_size) - io.begin_
                                               : AVERROR(errno);
  }
  whence &= ~AVSEEK_FORCE;
  const off_t position =
      lseek(io.descriptor_, offset + (whence == SEEK_SET ? io.begin_ : 0), whence);
  return position < 0 ? AVERROR(errno) : position - io.begin_;
}

}  // namespace pulvinar::media
