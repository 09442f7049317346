#pragma once

#include <mutex>
#include <set>
#include <string>
#include <string_view>

#include "media/reader.h"

namespace pulvinar::stream {

/// Logs how a run is done, in one line, when the first input is open. After that it logs only new
/// reasons for software decoding. Thread safe.
class StartupLog {
 public:
  StartupLog(std::string_view devices, std::string_view fallback_reason);

  void note_start(std::string_view placement, std::string_view recognition,
                  const media::VideoInfo& video);
  void note_decoder(std::string_view name, const media::VideoInfo& video);

 private:
  std::string devices_;
  std::mutex mutex_;
  bool started_ = false;
  std::set<std::string> reasons_;
};

}  // namespace pulvinar::stream
