#pragma once

#include <optional>
#include <string>

#include "core/geometry.h"

namespace pulvinar::media {

enum class RtspTransport { automatic, tcp, udp };

/// What becomes of a server whose certificate is not trusted, or is for another name.
enum class TlsVerify { warn, strict, off };

struct TlsOptions {
  TlsVerify verify = TlsVerify::warn;
  std::string ca_file{};  ///< The certificates to trust, in place of the system's.
};

/// What a V4L2 camera is set to. What is not given stays as it is.
struct CameraMode {
  std::string format{};  ///< As libav names it.
  std::optional<Size> size{};
  std::optional<double> rate{};
};

/// How to reach an input that is no file.
struct ConnectionOptions {
  RtspTransport rtsp_transport = RtspTransport::automatic;
  TlsOptions tls{};
  CameraMode camera{};
  bool udp_first = false;  ///< For the automatic transport, if TCP has failed before.
  bool resumes = true;     ///< A file over HTTP, from the byte at which its connection dropped.
};

}  // namespace pulvinar::media
