#pragma once

#include <memory>
#include <string>

#include "media/decoder_cache.h"
#include "options/settings.h"
#include "stream/engine/source.h"
#include "stream/sources/deferred_decoder_close.h"
#include "stream/sources/start_barrier.h"
#include "stream/sources/startup_log.h"
#include "stream/sources/timing.h"

namespace pulvinar::stream {

/// What the inputs of one engine share.
struct InputServices {
  Tuning tuning;
  StartupLog log;
  StartBarrier start_barrier{};
  std::shared_ptr<DeferredDecoderClose> last_decoders{};  ///< If null, they close at once.
  std::shared_ptr<media::DecoderCache> idle_decoders{};   ///< If null, each file starts its own.
};

/// A file, a pipe, a camera or a URL, and how to read it.
struct InputSpec {
  std::string address;
  std::shared_ptr<const options::Settings> settings;
  options::Placement placement;  ///< If it is `automatic`, the devices are timed.
  std::size_t inputs_in_run;
  bool passthrough;         ///< Whether its sound and subtitles are wanted.
  std::string recognition;  ///< For the log: such as "hmax on cuda:1", or empty.
  InputServices& services;
  media::PacketTap tap{};
  std::optional<int> most_frames{};
  bool keep_depth = false;  ///< As in ReaderOptions.

  [[nodiscard]] bool among_several() const { return inputs_in_run > 1; }
};

/// Opens the source that suits the input, on the attempt's devices, and logs how.
std::unique_ptr<Source> open_input(const InputSpec& input, Attempt& attempt);

/// The number of inputs that `device` should decode at once: files, or segments of one.
int decoders_for(const LogicalDevice& device, bool encoding);

}  // namespace pulvinar::stream
