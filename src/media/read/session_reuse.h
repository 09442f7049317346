#pragma once

#include <cstdint>
#include <memory>

#include "media/decoder_cache.h"
#include "media/read/decoder_session.h"
#include "media/read/demuxer.h"

namespace pulvinar::media {

/// Lets one file share an NVDEC session with the files before and after it, and still get the
/// frames and times that a new session would give.
class SessionReuse {
 public:
  /// Whether it is a file whose frames are the same from any decoder.
  static bool suits(const Demuxer& demuxer);

  SessionReuse(DecoderCache& cache, const Demuxer& demuxer, const devices::Device& gpu,
               double pixels);

  [[nodiscard]] bool prefers_software() const { return !inherits_ && !offer_.permit; }

  /// An earlier file's session, or null.
  std::unique_ptr<DecoderSession> inherit() { return std::move(offer_.session); }

  /// Call it for each of the file's packets, before that is sent.
  void prepare(AVPacket& packet, DecoderSession& session);

  /// After the file's packets, those that make the decoder give up its last frames; then null.
  PacketPtr next_filler(const AVCodecContext& context);

  /// Whether they have done so, and the decoder needs no draining.
  [[nodiscard]] bool has_flushed() const { return latest_idr_ != nullptr; }
  void note_error() { latest_idr_ = nullptr; }

  /// Sets `best_effort_timestamp`, since libav's own guess goes by the earlier files too.
  void stamp(AVFrame& frame);

  /// Hands a session that has given all its frames to the cache, if it is still on NVDEC.
  void bequeath(DecoderSession& session);

 private:
  /// Counts how often a kind of timestamp has failed to rise.
  struct Reversals {
    void note(std::int64_t time);

    std::int64_t latest = INT64_MIN;
    int count = 0;
  };

  DecoderCache& cache_;
  const AVCodecParameters& video_;
  DecoderCache::Offer offer_;
  bool inherits_;
  bool has_begun_ = false;
  PacketPtr latest_idr_;
  int fillers_ = 0;
  Reversals shown_;
  Reversals decoded_;
};

}  // namespace pulvinar::media
