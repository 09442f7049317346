#include "media/read/tag_reader.h"

extern "C" {
#include <libavutil/timecode.h>
}
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "media/libav/compat.h"
#include "media/text.h"

namespace pulvinar::media {
namespace {

/// Without those that describe the old encoding.
TagMap tags_of(const AVDictionary* entries) {
  constexpr std::string_view kOfEncoding =
      "major_brand minor_version compatible_brands encoder handler_name vendor_id duration bps "
      "number_of_frames number_of_bytes rotate alpha_mode variant_bitrate software";
  TagMap tags;
  for (const AVDictionaryEntry* entry = nullptr;
       (entry = av_dict_get(entries, "", entry, AV_DICT_IGNORE_SUFFIX)) != nullptr;) {
    const std::string key = lower_case(entry->key);
    const std::string_view without_language = std::string_view(key).substr(0, key.find('-'));
    if (is_among(without_language, kOfEncoding) || key.starts_with("_statistics")) continue;
    tags[key] = entry->value;
  }
  return tags;
}

/// `first` counts frames at `rate`, and the result at `new_rate`.
std::string timecode_after(const std::string& first, double seconds, AVRational rate,
                           AVRational new_rate) {
  AVTimecode timecode{};
  std::array<char, AV_TIMECODE_STR_SIZE> text{};
  if (av_timecode_init_from_string(&timecode, rate, first.c_str(), nullptr) < 0) return first;
  const double frames = std::ceil((seconds - TimeWindow::kSlack) * av_q2d(rate));
  std::string moved = av_timecode_make_string(&timecode, text.data(),
                                              static_cast<int>(std::clamp(frames, 0.0, 1e9)));
  if (av_cmp_q(rate, new_rate) == 0) return moved;
  const std::size_t mark = moved.find_last_of(":;");
  const double share = std::stod(moved.substr(mark + 1)) / timecode.fps;
  return fmt::format("{}:{:02}", moved.substr(0, mark),
                     static_cast<int>(share * std::round(av_q2d(new_rate))));
}

/// `window` is in the container's own times.
std::vector<FileTags::Chapter> chapters_of(const AVFormatContext& format, TimeWindow window) {
  std::vector<FileTags::Chapter> chapters;
  for (const AVChapter* chapter : std::span(format.chapters, format.nb_chapters)) {
    const double begin = std::max(to_seconds(chapter->start, chapter->time_base), window.begin);
    const double end = std::min(to_seconds(chapter->end, chapter->time_base), window.end);
    if (begin >= end) continue;
    chapters.push_back({begin - window.begin, end - window.begin, tags_of(chapter->metadata)});
  }
  return chapters;
}

/// Empty for a track that an output can hold in some form.
std::string describe_other_track(const AVStream& stream, const AVFormatContext& format) {
  const AVCodecParameters& track = *stream.codecpar;
  if ((stream.disposition & AV_DISPOSITION_ATTACHED_PIC) != 0) return "the cover picture";
  if (track.codec_type == AVMEDIA_TYPE_VIDEO) return "another video track";
  if (track.codec_type == AVMEDIA_TYPE_ATTACHMENT) return "an attachment";
  const bool is_read = track.codec_tag == MKTAG('t', 'm', 'c', 'd') ||
                       (track.codec_tag == MKTAG('t', 'e', 'x', 't') && format.nb_chapters > 0);
  return track.codec_type == AVMEDIA_TYPE_DATA && !is_read ? "a data track" : "";
}

}  // namespace

FileTags read_tags(const Demuxer& demuxer, const ReaderOptions& options, AVRational rate,
                   const PixelType& pixels) {
  const AVFormatContext& format = demuxer.container().format();
  const AVStream& video = demuxer.video();
  FileTags tags;
  tags.file = tags_of(format.metadata);
  tags.video = tags_of(video.metadata);
  const double origin = std::max(demuxer.origin(), 0.0);
  tags.chapters = chapters_of(format, {origin + options.start, origin + TimeWindow(options).end});
  for (const AVStream* stream : std::span(format.streams, format.nb_streams)) {
    tags.file.insert(tags_of(stream->metadata).extract("timecode"));
    const AVMediaType type = stream->codecpar->codec_type;
    if (type == AVMEDIA_TYPE_AUDIO || type == AVMEDIA_TYPE_SUBTITLE) {
      tags.other_tracks.merge(tags_of(stream->metadata));
    }
    const std::string other = stream == &video ? "" : describe_other_track(*stream, format);
    if (!other.empty() && std::ranges::count(tags.left_out, other) == 0)
      tags.left_out.push_back(other);
  }
  tags.video.erase("timecode");
  for (const char* kept : {"language", "title", "creation_time", "timecode"})
    tags.other_tracks.erase(kept);
  tags.has_fine_chroma = !pixels.is_grey() && pixels.traits().log2_chroma_h == 0;
  if (((pixels.traits().flags & AV_PIX_FMT_FLAG_ALPHA) != 0 && !pixels.has_palette()) ||
      av_dict_get(video.metadata, "alpha_mode", nullptr, 0) != nullptr) {
    tags.left_out.emplace_back("transparency");
  }
  if (const auto found = tags.file.find("timecode"); found != tags.file.end()) {
    found->second = timecode_after(found->second, options.start, demuxer.frame_rate(), rate);
  }
  const auto copy = [&](AVPacketSideDataType type, auto& to) {
    if (const std::string_view data = compat::side_data(video, type); !data.empty())
      to[type] = data;
  };
  copy(AV_PKT_DATA_SPHERICAL, tags.projection);
  copy(AV_PKT_DATA_STEREO3D, tags.projection);
  copy(AV_PKT_DATA_MASTERING_DISPLAY_METADATA, tags.light_levels);
  copy(AV_PKT_DATA_CONTENT_LIGHT_LEVEL, tags.light_levels);
  if (!compat::side_data(video, AV_PKT_DATA_DOVI_CONF).empty()) {
    tags.left_out.emplace_back("Dolby Vision");
  }
  return tags;
}

}  // namespace pulvinar::media
