#pragma once

#include <cstddef>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "devices/device.h"

namespace pulvinar::media {

struct DecoderSession;

/// Keeps NVDEC sessions from one file for the next that has the same parameters. The driver starts
/// them one at a time, and each takes as long as decoding a short clip. Thread safe. The devices
/// must outlive it.
class DecoderCache {
 public:
  /// With neither a session nor a permit, the file is better decoded in software.
  struct Offer {
    std::unique_ptr<DecoderSession> session;
    std::shared_ptr<void> permit;  ///< To start a session. Drop it once that has started.
  };

  /// A file is short if it has at most `short_pixels` in all its frames.
  explicit DecoderCache(double short_pixels);
  ~DecoderCache();

  /// A short file starts a session only if its parameters recur, and no other one is starting.
  Offer take(const devices::Device& gpu, const std::string& parameters, double pixels);

  /// Closes the longest idle ones, if they hold more than a sixteenth of their GPU's memory.
  void keep(std::unique_ptr<DecoderSession> session, std::string parameters, std::size_t bytes);

  void clear();

  /// Memory for still images, since mapping it anew costs a quarter of decoding one.
  std::shared_ptr<devices::Device> host();

 private:
  struct Idle {
    const devices::Device* gpu;
    std::string parameters;
    std::size_t bytes;
    std::unique_ptr<DecoderSession> session;
  };

  bool recurs(const std::string& parameters);

  double short_pixels_;
  std::shared_ptr<devices::Device> host_;
  std::mutex mutex_;
  std::list<Idle> idle_;           ///< The latest is first.
  std::list<std::string> missed_;  ///< The parameters of the latest files that found no session.
  std::map<const devices::Device*, std::weak_ptr<void>> permits_;
};

}  // namespace pulvinar::media
