#include "media/libav/log_bridge.h"

#include <algorithm>
#include <array>
#include <cstdarg>
#include <cstdio>
#include <mutex>
#include <set>
#include <utility>

#include "core/log.h"
#include "core/redact.h"
#include "core/text.h"
#include "media/libav/handles.h"

namespace pulvinar::media {
namespace {

thread_local LoggedErrors* watcher = nullptr;

// Other code in the process may use libav too, so a decoder's `opaque` is checked against these.
std::mutex listeners_mutex;
std::set<void*> listeners;

/// Matches the text, since decoders also log at error level about healthy files, for instance about
/// unknown extensions.
bool reports_concealment(std::string_view format) {
  constexpr std::array kOpenings{
      "concealing ",     "Error parsing NAL unit", "Could not find ref with",
      "The cu_qp_delta", "CABAC_MAX_BIN",          "overread ",
      "error y="};
  return std::ranges::any_of(kOpenings, [&](const char* each) { return format.starts_with(each); });
}

void note_concealment(const AVCodecContext& decoder) {
  const std::scoped_lock lock(listeners_mutex);
  if (listeners.contains(decoder.opaque)) static_cast<ConcealmentDetector*>(decoder.opaque)->note();
}

/// One line, and safe for a terminal: messages quote bytes of the input.
std::string format_message(const char* format, va_list arguments) {
  std::array<char, 8192> buffer{};
  std::vsnprintf(buffer.data(), buffer.size(), format, arguments);
  std::string message = redact(buffer.data());
  message.erase(message.find_last_not_of(" .\r\n") + 1);
  return printable(message);
}

void receive(void* source, int level, const char* format, va_list arguments) {
  level &= 0xff;  // The upper bits are a colour.
  if (level > AV_LOG_INFO) return;
  const AVClass* kind = source != nullptr ? *static_cast<const AVClass**>(source) : nullptr;
  if (kind == avcodec_get_class() && reports_concealment(format)) {
    note_concealment(*static_cast<const AVCodecContext*>(source));
  }
  // The status of an HTTP reply is only a warning, and libav has codes for just a few.
  const bool is_error = level <= AV_LOG_ERROR || std::string_view(format).starts_with("HTTP error");
  const bool watched = watcher != nullptr && is_error;
  const bool shown = level <= AV_LOG_WARNING && log::enabled(log::Level::debug);
  if (!watched && !shown) return;
  const std::string message = format_message(format, arguments);
  if (watched) watcher->note(message, kind == avformat_get_class());
  if (shown) {
    const bool named = kind != nullptr && kind->item_name != nullptr;
    log::debug("{}: {}", named ? kind->item_name(source) : "libav", message);
  }
}

}  // namespace

void route_libav_log() {
  static std::once_flag once;
  std::call_once(once, [] {
    av_log_set_level(AV_LOG_WARNING);
    av_log_set_callback(receive);
  });
}

LoggedErrors::LoggedErrors() : outer_(std::exchange(watcher, this)) {
  route_libav_log();
}

LoggedErrors::~LoggedErrors() {
  watcher = outer_;
}

std::string LoggedErrors::explain(int status) const {
  return first_.empty() ? describe(status) : first_;
}

void LoggedErrors::note(const std::string& message, bool from_container) {
  if (first_.empty()) first_ = message;
  from_container_ |= from_container;
}

ConcealmentDetector::ConcealmentDetector() {
  const std::scoped_lock lock(listeners_mutex);
  listeners.insert(this);
}

ConcealmentDetector::~ConcealmentDetector() {
  const std::scoped_lock lock(listeners_mutex);
  listeners.erase(this);
}

}  // namespace pulvinar::media
