#pragma once

#include <exception>
#include <memory>

#include "stream/sources/decode_thread.h"

namespace pulvinar::stream {

/// Makes `options` take up a live input again, with a first frame at `time`.
void resume_at(media::ReaderOptions& options, double time);

/// Opens a live input in `decoder`. If that fails, it tries again as often as the settings allow,
/// and for no longer than the run's duration.
void open_with_retries(const InputSpec& input, const Attempt& attempt, DecodeThread& decoder,
                       media::ReaderOptions options);

/// A camera, a network stream or a paced file. Reading never waits for the stages after it: the
/// oldest frames are dropped instead. A connection that ends is made again.
class LiveSource final : public Source {
 public:
  /// `decoder` is open.
  LiveSource(const InputSpec& input, const Attempt& attempt, std::unique_ptr<DecodeThread> decoder);

  ~LiveSource() override { decoder_->halt(); }

  void start() override;
  media::Damage finish() override { return decoder_->finish(); }
  media::PassthroughPackets trailing() override { return decoder_->trailing(); }

 private:
  void work();
  void read_connection();
  bool reconnect(std::exception_ptr failure);
  [[nodiscard]] double time_now() const;

  const InputSpec& input_;
  const Attempt& attempt_;
  Backoff backoff_;
  struct {
    double time = 0;
    double duration = 0;
    Clock::time_point seen = Clock::now();
  } latest_frame_;
  std::unique_ptr<DecodeThread> decoder_;
};

}  // namespace pulvinar::stream
