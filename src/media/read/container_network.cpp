// The part of Container that connects to an address.

#include <fmt/core.h>

#include <algorithm>
#include <exception>
#include <utility>

#include "core/log.h"
#include "media/libav/network.h"
#include "media/read/container.h"
#include "media/text.h"

namespace pulvinar::media {

/// Cameras that lack a transport refuse it, hang up, answer with another, or accept it and send
/// nothing. libav itself falls back only after a proper refusal.
void Container::connect(const ReaderOptions& options) {
  const bool may_fall_back =
      connection_.rtsp_transport == RtspTransport::automatic && locator_.text.starts_with("rtsp:");
  over_udp_ =
      connection_.rtsp_transport == RtspTransport::udp || (may_fall_back && connection_.udp_first);
  std::exception_ptr first_failure;
  while (true) {
    deadline_.start(std::max(options.open_timeout, options.key_frame_timeout));
    try {
      return open_and_probe(options);
    } catch (const NoPictureError&) {
      throw;
    } catch (const Error& error) {
      if (first_failure && !format_ && !stopped()) std::rethrow_exception(first_failure);
      if (first_failure || !may_fall_back || stopped() || !transport_may_be_cause()) throw;
      first_failure = std::current_exception();
      log::debug("trying {} next, after: {}", over_udp_ ? "TCP" : "UDP", error.what());
    }
    deadline_.allow_close();
    format_ = nullptr;
    over_udp_ = !over_udp_;
  }
}

bool Container::transport_may_be_cause() const {
  if (format_) return true;
  if (deadline_.timed_out()) return is_described_;
  return open_status_ != AVERROR_HTTP_UNAUTHORIZED && open_status_ != AVERROR_HTTP_FORBIDDEN &&
         open_status_ != AVERROR_HTTP_NOT_FOUND && open_status_ != AVERROR(ECONNREFUSED) &&
         open_status_ != AVERROR(EHOSTUNREACH) && open_status_ != AVERROR(ENETUNREACH) &&
         open_status_ != AVERROR(EIO);
}

int Container::prepare_connection(AVFormatContext& context, Dictionary& settings) {
  settings.set("overrun_nonfatal", 1);
  settings.set("buffer_size", 4 << 20);
  if (kind() == LocatorKind::sdp) {
    settings.set("protocol_whitelist", "file,rtp,srtp,udp");
    settings.set("listen_timeout", "24:00:00");  // Ours is the one that counts.
    return 0;
  }
  const std::string scheme = locator_.text.substr(0, locator_.text.find(':'));
  if (!is_among(scheme, "rtsp rtsps rtmp rtmps srt rist udp rtp tcp tls http https")) {
    throw Error(
        fmt::format("cannot read {}; use an rtsp, rtmp, srt, udp, tcp or http address", name()));
  }
  settings.set("protocol_whitelist", kNetworkProtocols);
  settings.set("rtsp_transport", over_udp_ ? "udp+udp_multicast" : "tcp");
  // libav resumes only a file of known length, and the read time-out ends its attempts.
  if (connection_.resumes && scheme.starts_with("http")) {
    settings.set("reconnect", 1);
    settings.set("rw_timeout", stall_timeout_.count());
  }
  if (scheme == "rtsp") context.interrupt_callback = {poll_rtsp, this};

  // A playlist's segments are opened through this too, and would not inherit the options for TLS.
  default_open_ = std::exchange(context.io_open, open_resource);
  context.opaque = this;
  return check_rtsps_server(locator_.url(), connection_.tls, context.interrupt_callback,
                            settings.address());
}

/// After a time-out libav has freed all that would show whether the camera ever answered.
int Container::poll_rtsp(void* container) {
  Container& self = *static_cast<Container*>(container);
  if (self.opening_ != nullptr && self.opening_->nb_streams > 0) self.is_described_ = true;
  return self.deadline_.expired() ? 1 : 0;
}

int Container::open_resource(AVFormatContext* context, AVIOContext** io, const char* url, int flags,
                             AVDictionary** options) {
  const Container& self = *static_cast<const Container*>(context->opaque);
  Dictionary none;
  return open_checked(
      url, self.connection_.tls, options != nullptr ? options : none.address(),
      [&](AVDictionary** checked) { return self.default_open_(context, io, url, flags, checked); });
}

}  // namespace pulvinar::media
