#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "core/error.h"
#include "media/connection.h"
#include "media/frame.h"

namespace pulvinar::media {

/// How a live output to a URL outlasts its server.
struct Reconnection {
  std::optional<int> attempts{};  ///< In a row, before it is an Error; none for no limit.
  bool at_start = false;          ///< Whether even the first connection may fail.

  /// Told the cause of each failure, and nothing once it is over, on another thread.
  std::function<void(const std::string&)> report{};
};

/// Which of its input's tags and chapters an output gets.
enum class KeptTags {
  none,
  for_posting,  ///< Not the place, nor what describes the whole picture, as the 360-degree tag
                ///< does.
  all,
};

struct EncoderOptions {
  /// A codec (h264, hevc, vp9, av1...) or one of FFmpeg's encoders. Empty suits the target.
  std::string codec;
  std::optional<int> quality;  ///< On the encoder's own scale, such as CRF. Lower is better.
  std::string preset;          ///< The encoder's name for a speed. Empty is a fast one.
  int threads = 0;             ///< 0 suits the machine and the size.

  /// Pictures come with quantiser offsets, so an encoder that would ignore them is refused.
  bool steered = false;

  /// A GPU whose NVENC to try, unless `codec` names an encoder. It must outlive the writer.
  devices::Device* device = nullptr;

  /// If it is set, the output stands in for its input, and a warning names what it lacks.
  std::optional<KeptTags> tags;

  std::optional<double> pixel_aspect;  ///< In place of the tracks'.
  bool overwrite = false;

  /// Holds no frame back. A file takes its name at the first frame, in a form that stays playable
  /// if the program is killed.
  bool live = false;
  bool named_once_playable = false;  ///< Not at the first frame, but when that is in the file.

  /// A URL that takes nothing for this long is an Error. So is a URL or a pipe that takes nothing
  /// for a second after `stop`. Nothing else heeds `stop`, so that outputs can be finished.
  std::chrono::milliseconds timeout{10'000};
  std::stop_token stop;

  TlsOptions tls;

  /// With this, writing to a URL never waits, and what the server misses is lost.
  std::optional<Reconnection> reconnection;
};

/// NVENC has failed, and the pictures that it held are gone. The writer takes no more, but can be
/// finished with what it has.
class EncoderLost : public Error {
 public:
  using Error::Error;
};

/// Throws UsageError if the kind of target, the codec, the quality or the preset is unknown, or if
/// they do not go together. It touches no file.
void check_encoder_options(std::string_view target, const EncoderOptions& options);

/// Whether a Writer with these options can take the tracks of a Reader that keeps the depth.
bool can_keep_depth(const EncoderOptions& options);

/// Encodes pictures at their frames' times, less the reader's `start`, and carries the passthrough
/// packets over. One thread at a time may use it. Without `commit`, it leaves no file behind; but
/// each image of a sequence takes its name as soon as it is whole.
class Writer {
 public:
  /// `target` is as for locate_output. `tracks` may be null, for 25 square-pixel frames a second.
  Writer(std::string_view target, std::shared_ptr<const Tracks> tracks, const PictureFormat& format,
         const EncoderOptions& options = {});
  Writer(Writer&&) noexcept;
  Writer& operator=(Writer&&) noexcept;
  ~Writer();

  /// Such as "libx264" or "h264_nvenc".
  [[nodiscard]] std::string encoder() const;

  /// Why not NVENC, if a GPU was offered. The writer logs it, but only once that a card has none.
  [[nodiscard]] const std::string& fallback_reason() const;

  /// Writes `picture` with the time and the passthrough packets of `frame`, whose own picture is
  /// not used. The picture is complete, has the writer's format, and stays unchanged while it has
  /// owners. `device` holds it (null: the host), and must outlive the writer. A steered writer
  /// needs `offsets` for every picture: cells that cover it evenly, each with the steps of H.264's
  /// quantiser by which to coarsen it. After a DeviceError, nothing of the frame has been written.
  /// This and `finish` may throw EncoderLost.
  void write(const devices::PictureBuffer& picture, const Frame& frame,
             devices::Device* device = nullptr, ImageView<const float> offsets = {});

  /// Drains the encoders and completes the file, still under its hidden name.
  void finish(const PassthroughPackets& trailing = {});

  /// Gives the finished file its name, unless it has no frame.
  void commit();

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

/// Whether a Writer would prefer NVENC to its software encoder, if it had a GPU.
bool tries_nvenc(std::string_view target, const EncoderOptions& options);

}  // namespace pulvinar::media
