#include "media/read/track_choice.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <tuple>
#include <vector>

#include "core/error.h"

namespace pulvinar::media {
namespace {

bool is_video(const AVStream& stream) {
  constexpr int kArtwork = AV_DISPOSITION_ATTACHED_PIC | AV_DISPOSITION_TIMED_THUMBNAILS;
  return stream.codecpar->codec_type == AVMEDIA_TYPE_VIDEO && (stream.disposition & kArtwork) == 0;
}

auto track_rank(const AVStream* stream) {
  const Size size{stream->codecpar->width, stream->codecpar->height};
  return std::tuple(size.area() > 0, stream->nb_frames != 1,
                    (stream->disposition & AV_DISPOSITION_DEFAULT) != 0, size.area());
}

std::string tag(const AVStream& stream, const char* key) {
  const AVDictionaryEntry* entry = av_dict_get(stream.metadata, key, nullptr, 0);
  return entry != nullptr ? entry->value : "";
}

}  // namespace

AVStream& choose_video(const Container& container, std::optional<int> number) {
  std::vector<AVStream*> videos;
  for (AVStream* stream : std::span(container.format().streams, container.format().nb_streams)) {
    if (is_video(*stream)) videos.push_back(stream);
  }
  if (videos.empty()) {
    throw Error(fmt::format("{} has no video track; give a video or an image", container.name()));
  }
  if (!number) return **std::ranges::max_element(videos, {}, track_rank);
  if (*number < 0 || *number >= std::ssize(videos)) {
    throw Error(fmt::format("{} has no video track {}; choose one from 0 to {}", container.name(),
                            *number, videos.size() - 1));
  }
  return *videos[*number];
}

AVRational nominal_frame_rate(AVFormatContext& format, AVStream& video) {
  // Where frames come irregularly, libav's guess is merely the rate of the clock.
  constexpr double kFastestGuess = 250;
  constexpr double kFastestAverage = 2000;
  const AVRational guess = av_guess_frame_rate(&format, &video, nullptr);
  if (is_positive(guess) && av_q2d(guess) <= kFastestGuess) return guess;
  const AVRational average = video.avg_frame_rate;
  if (is_positive(average) && av_q2d(average) <= kFastestAverage) return average;
  return {25, 1};
}

std::shared_ptr<PassthroughTrack> describe_passthrough(const AVStream& stream) {
  const AVMediaType type = stream.codecpar->codec_type;
  if (type != AVMEDIA_TYPE_AUDIO && type != AVMEDIA_TYPE_SUBTITLE) return nullptr;
  if (!is_positive(stream.time_base)) return nullptr;
  auto track = std::make_shared<PassthroughTrack>();
  track->parameters.reset(allocated(avcodec_parameters_alloc()));
  check(avcodec_parameters_copy(track->parameters.get(), stream.codecpar), "describe a track");
  track->time_base = stream.time_base;
  track->disposition = stream.disposition;
  track->language = tag(stream, "language");
  track->title = tag(stream, "title");
  return track;
}

}  // namespace pulvinar::media
