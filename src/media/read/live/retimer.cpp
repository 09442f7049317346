#include "media/read/live/retimer.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "media/read/track_choice.h"
#include "media/text.h"

namespace pulvinar::media {
namespace {

/// A time base of one frame could not hold a corrected time.
AVRational fine_time_base(AVRational own) {
  return av_cmp_q(own, {1, 1000}) > 0 ? AVRational{1, 90'000} : own;
}

/// A packet's own duration is rounded to its time base, which would add up.
double sound_duration(const AVPacket& packet, const AVStream& stream) {
  const int samples = av_get_audio_frame_duration2(stream.codecpar, packet.size);
  const int rate = stream.codecpar->sample_rate;
  if (samples > 0 && rate > 0) return static_cast<double>(samples) / rate;
  return to_seconds(std::max<std::int64_t>(packet.duration, 0), stream.time_base);
}

/// The mean of the steps, without any that is far from the others. 0 if there is none.
double usual_step(const std::vector<double>& times) {
  std::vector<double> steps;
  for (std::size_t i = 1; i < times.size(); ++i) steps.push_back(times[i] - times[i - 1]);
  if (steps.empty()) return 0;
  std::ranges::sort(steps);
  const double median = steps[steps.size() / 2];
  double sum = 0;
  int count = 0;
  for (const double step : steps) {
    if (std::abs(step - median) > std::abs(median) / 2) continue;
    sum += step;
    ++count;
  }
  return sum / count;
}

}  // namespace

bool has_clock(const Container& container) {
  if (container.kind() == LocatorKind::camera) return true;
  AVFormatContext& format = container.format();
  // The demuxers of bare streams have an option for the rate that they are to assume.
  const bool assumes_rate =
      av_opt_find(&format, "framerate", nullptr, 0, AV_OPT_SEARCH_CHILDREN) != nullptr;
  return !assumes_rate && (format.iformat->flags & AVFMT_NOTIMESTAMPS) == 0 &&
         !container.is_format("mpjpeg");
}

Retimer::Retimer(const Container& container, AVStream& video, std::span<ArrivedPacket> first,
                 bool had_diverged)
    : container_(container),
      video_(video),
      is_rtp_(container.is_format("rtsp sdp rtp") && video.codecpar->codec_tag == 0),
      has_clock_(has_clock(container)),
      start_(first.empty() ? Clock::now() : first.front().arrival),
      time_base_(fine_time_base(video.time_base)),
      frame_rate_(measure_frame_rate(first)),
      timeline_(describe_source(had_diverged)) {
  if (has_clock_) {
    complete_first_timestamp(first);
  } else {
    spread_first_burst(first);
  }
  for (ArrivedPacket& arrived : first) {
    note_holding_back(arrived);
    const AVStream& stream = *container.format().streams[arrived.packet->stream_index];
    if (stream.codecpar->codec_type != AVMEDIA_TYPE_SUBTITLE) timeline_.preview(describe(arrived));
  }
  picture_arrival_.reset();
}

/// RTP carries no decoding times, and libav's guesses follow a jump too late.
std::int64_t Retimer::timestamp_of(const AVPacket& packet) const {
  if (!has_clock_ && packet.stream_index == video_.index) return AV_NOPTS_VALUE;
  return is_rtp_ || packet.dts == AV_NOPTS_VALUE ? packet.pts : packet.dts;
}

/// Cameras often state the highest rate that they can do, and not the one that they are set to.
AVRational Retimer::measure_frame_rate(std::span<const ArrivedPacket> first) const {
  constexpr double kShortestStep = 1.0 / 250;
  constexpr double kLongestStep = 60;
  constexpr double kAgreement = 0.1;
  const AVRational stated = nominal_frame_rate(container_.format(), video_);
  if (container_.kind() == LocatorKind::camera) return stated;
  std::vector<double> timestamps;
  std::vector<double> arrivals;
  for (const auto& [packet, arrival, held_back] : first) {
    if (packet->stream_index != video_.index) continue;
    arrivals.push_back(std::chrono::duration<double>(arrival - start_).count());
    const std::int64_t ticks = timestamp_of(*packet);
    if (ticks != AV_NOPTS_VALUE) timestamps.push_back(to_seconds(ticks, video_.time_base));
  }
  const auto burst_end = std::ranges::adjacent_find(arrivals, [](double earlier, double later) {
    return std::chrono::duration<double>(later - earlier) >= kBurst;
  });
  arrivals.erase(arrivals.begin(), burst_end);
  std::ranges::sort(timestamps);
  const double step = usual_step(timestamps.size() > 1 ? timestamps : arrivals);
  if (step < kShortestStep || step > kLongestStep) return stated;
  if (std::abs(step * av_q2d(stated) - 1) < kAgreement) return stated;
  // Most rates are whole numbers of frames a second, or of seconds a frame.
  const double ratio = std::max(step, 1 / step);
  const double whole = std::round(ratio);
  const AVRational tidy =
      av_d2q(std::abs(ratio / whole - 1) < kAgreement / 2 ? whole : ratio, 1000);
  return step < 1 ? tidy : av_inv_q(tidy);
}

std::chrono::microseconds Retimer::frame_interval() const {
  return std::chrono::microseconds(av_rescale_q(1, av_inv_q(frame_rate_), {1, 1'000'000}));
}

LiveTimeline::Source Retimer::describe_source(bool had_diverged) const {
  constexpr int kMostReordered = 8;
  LiveTimeline::Source source;
  source.interval = av_q2d(av_inv_q(frame_rate_));
  source.shared_clock = !is_rtp_;
  source.had_diverged = had_diverged;
  if (is_rtp_ && video_.codecpar->video_delay > 0) {
    source.reordering = kMostReordered * source.interval;
  }
  if (container_.is_segmented()) {
    source.tolerance = 30;
    source.comes_in_bursts = true;
  } else if (!is_rtp_) {
    // A transport stream may send video up to a second ahead, to fill the decoder's buffer.
    source.tolerance = container_.is_format("mpegts rtsp sdp rtp") ? 1 : 0.25;
  }
  return source;
}

/// libav's parsers lose the timestamp of the first picture of an RTP stream.
void Retimer::complete_first_timestamp(std::span<ArrivedPacket> first) const {
  std::vector<AVPacket*> untimed;
  for (const ArrivedPacket& arrived : first) {
    AVPacket& packet = *arrived.packet;
    if (packet.stream_index != video_.index) continue;
    if (timestamp_of(packet) == AV_NOPTS_VALUE) {
      untimed.push_back(&packet);
      continue;
    }
    const std::int64_t interval = av_rescale_q(1, av_inv_q(frame_rate_), video_.time_base);
    std::int64_t ticks = av_sat_sub64(timestamp_of(packet), std::ssize(untimed) * interval);
    // RTP's times start at 0 as a rule. With B-frames, the second packet is several frames later.
    const int frames_ahead = video_.codecpar->video_delay > 0 ? 8 : 0;
    if (is_rtp_ && ticks > -interval / 2 && ticks < frames_ahead * interval + interval / 2)
      ticks = 0;
    for (AVPacket* earlier : untimed) {
      earlier->pts = earlier->dts = ticks;
      ticks = av_sat_add64(ticks, interval);
    }
    return;
  }
}

/// Gives the pictures that probing has held back the arrivals that they must have had.
void Retimer::spread_first_burst(std::span<ArrivedPacket> first) const {
  const auto burst_end =
      std::ranges::adjacent_find(first, [](const auto& earlier, const auto& later) {
        return later.arrival - earlier.arrival >= kBurst;
      });
  for (auto count = std::min(burst_end - first.begin(), std::ssize(first) - 1); count > 0;
       --count) {
    first[count - 1].arrival = first[count].arrival - frame_interval();
  }
}

/// These codecs' parsers release a picture when the next begins, so it came with the one before.
void Retimer::note_holding_back(ArrivedPacket& arrived) {
  if (arrived.packet->stream_index != video_.index ||
      !container_.is_format("rtsp sdp rtp mpegts h264 hevc") ||
      !is_among(avcodec_get_name(video_.codecpar->codec_id), "h264 hevc mpeg4")) {
    return;
  }
  const std::optional<Clock::time_point> before = std::exchange(picture_arrival_, arrived.arrival);
  arrived.held_back = before ? arrived.arrival - *before : frame_interval();
}

LiveTimeline::Packet Retimer::describe(const ArrivedPacket& arrived) const {
  const AVPacket& packet = *arrived.packet;
  const AVStream& stream = *container_.format().streams[packet.stream_index];
  LiveTimeline::Packet described;
  const Clock::time_point arrival = is_rtp_ ? arrived.arrival - arrived.held_back : arrived.arrival;
  described.arrival = std::chrono::duration<double>(arrival - start_).count();
  if (const std::int64_t ticks = timestamp_of(packet); ticks != AV_NOPTS_VALUE) {
    described.timestamp = to_seconds(ticks, stream.time_base);
  }
  if (&stream != &video_) {
    described.sound_track = stream.index;
    described.duration = sound_duration(packet, stream);
  }
  return described;
}

bool Retimer::retime(ArrivedPacket& arrived) {
  note_holding_back(arrived);
  AVPacket& packet = *arrived.packet;
  const AVStream& stream = *container_.format().streams[packet.stream_index];
  const bool is_video = &stream == &video_;
  const AVRational time_base = is_video ? time_base_ : stream.time_base;
  const std::int64_t own = timestamp_of(packet);
  const bool is_timed = own != AV_NOPTS_VALUE;
  double offset = timeline_.offset();
  // In a stream with a clock, a picture without a timestamp follows from the one before.
  if (stream.codecpar->codec_type == AVMEDIA_TYPE_AUDIO ||
      (is_video && (is_timed || !has_clock_))) {
    const std::optional<double> time = timeline_.place(describe(arrived));
    if (!time) return false;
    if (!is_timed) {
      packet.pts = packet.dts = to_ticks(*time, time_base);
      if (is_video) packet.duration = 0;
      return true;
    }
    offset = *time - to_seconds(own, stream.time_base);
  }
  av_packet_rescale_ts(&packet, stream.time_base, time_base);
  for (std::int64_t* ticks : {&packet.pts, &packet.dts}) {
    if (*ticks != AV_NOPTS_VALUE) *ticks = av_sat_add64(*ticks, to_ticks(offset, time_base));
  }
  return true;
}

}  // namespace pulvinar::media
