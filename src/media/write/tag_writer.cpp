#include "media/write/tag_writer.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "core/log.h"
#include "media/libav/compat.h"
#include "media/text.h"
#include "media/write/mov_language.h"

namespace pulvinar::media {
namespace {

bool tells_place(std::string_view key) {
  return std::ranges::any_of(
      std::array{"location", "gps", "xyz", "latitude", "longitude"},
      [&](const char* word) { return key.find(word) != std::string_view::npos; });
}

/// Phones have keys of their own for what every container has a usual one for.
TagMap with_usual_keys(TagMap tags) {
  for (const auto& [own, usual] : {std::pair("com.apple.quicktime.location.iso6709", "location"),
                                   {"com.apple.quicktime.creationdate", "date"},
                                   {"com.apple.quicktime.title", "title"},
                                   {"com.apple.quicktime.description", "description"},
                                   {"com.apple.quicktime.make", "make"},
                                   {"com.apple.quicktime.model", "model"},
                                   {"location-eng", "location"}}) {
    if (const auto found = tags.extract(own)) tags.emplace(usual, found.mapped());
  }
  return tags;
}

/// libav drops the others without a word.
bool holds_tag(std::string_view container, std::string_view key) {
  constexpr std::string_view kInAvi = "title artist album date comment genre copyright";
  constexpr std::string_view kInQuickTime = "creation_time location timecode description keywords";
  constexpr std::string_view kInMp4 =
      "album_artist composer grouping lyrics synopsis show episode_id network track disc";
  if (is_among(container, "matroska webm nut")) return true;
  if (!is_among(container, "mp4 mov")) return container == "avi" && is_among(key, kInAvi);
  return is_among(key, kInAvi) || is_among(key, kInQuickTime) ||
         is_among(key, container == "mp4" ? kInMp4 : "make model");
}

void set_tags(AVDictionary*& entries, const TagMap& tags) {
  for (const auto& [key, value] : tags) av_dict_set(&entries, key.c_str(), value.c_str(), 0);
}

void add_chapter(AVFormatContext& format, const FileTags::Chapter& from) {
  auto* chapter = allocated(static_cast<AVChapter*>(av_mallocz(sizeof(AVChapter))));
  chapter->id = format.nb_chapters + 1;
  chapter->time_base = {1, 1000};
  chapter->start = to_ticks(from.begin, chapter->time_base);
  chapter->end = to_ticks(from.end, chapter->time_base);
  set_tags(chapter->metadata, from.tags);
  av_dynarray_add(static_cast<void*>(&format.chapters), reinterpret_cast<int*>(&format.nb_chapters),
                  chapter);
}

/// Returns what the container cannot hold.
std::vector<std::string> copy_tags(const FileTags& tags, KeptTags wanted, AVFormatContext& format,
                                   AVStream& video) {
  const std::string_view container = format.oformat->name;
  const auto is_unwanted = [&](const auto& tag) {
    return wanted == KeptTags::for_posting &&
           (tells_place(tag.first) || tag.first == "stereo_mode");
  };
  TagMap of_file = with_usual_keys(tags.file);
  TagMap of_video = tags.video;
  std::erase_if(of_file, is_unwanted);
  std::erase_if(of_video, is_unwanted);
  set_tags(format.metadata, of_file);
  set_tags(video.metadata, of_video);

  std::vector<std::string> keys;
  for (const auto& [key, value] : of_file) {
    if (!holds_tag(container, key)) keys.push_back(printable(key));
  }
  for (const auto& [key, value] : of_video) {
    if (!is_among(container, "matroska webm nut") &&
        !is_among(key, "language title creation_time")) {
      keys.push_back("the video's " + printable(key));
    }
  }
  for (const auto& [key, value] : tags.other_tracks) keys.push_back("a track's " + printable(key));
  std::vector<std::string> lost;
  if (!keys.empty()) lost.push_back(fmt::format("tags ({})", joined(keys, ", ")));
  const bool holds_all = is_among(container, "mp4 mov matroska webm");
  if (!holds_all && !tags.chapters.empty()) lost.emplace_back("the chapters");
  for (const FileTags::Chapter& chapter : tags.chapters) add_chapter(format, chapter);
  if (wanted == KeptTags::all && !tags.projection.empty()) {
    for (const auto& [type, data] : tags.projection) compat::set_side_data(video, type, data);
    format.strict_std_compliance = FF_COMPLIANCE_UNOFFICIAL;  // Or MP4 leaves them out.
    if (!holds_all || container == "mov") lost.emplace_back("the 360-degree or stereo tag");
  }
  return lost;
}

/// Adds those that QuickTime cannot hold to `lost`.
void rename_languages_for_mov(AVFormatContext& format, std::vector<std::string>& lost) {
  for (AVStream* stream : std::span(format.streams, format.nb_streams)) {
    const AVDictionaryEntry* tag = av_dict_get(stream->metadata, "language", nullptr, 0);
    if (tag == nullptr || std::string_view(tag->value) == "und") continue;
    const std::string name(mov_language(tag->value));
    if (name.empty()) {
      lost.push_back("the language " + printable(tag->value));
    } else {
      av_dict_set(&stream->metadata, "language", name.c_str(), 0);
    }
  }
}

bool loses_exact_sound(const Tracks& tracks, const AVFormatContext& format) {
  return std::ranges::any_of(tracks.passthrough, [&](const auto& track) {
    const AVCodecID codec = track->parameters->codec_id;
    const AVCodecDescriptor* traits = avcodec_descriptor_get(codec);
    const bool is_exact =
        track->is_sound() && traits != nullptr && (traits->props & AV_CODEC_PROP_LOSSY) == 0;
    return is_exact && std::ranges::none_of(std::span(format.streams, format.nb_streams),
                                            [&](const AVStream* stream) {
                                              return stream->codecpar->codec_id == codec;
                                            });
  });
}

}  // namespace

void write_tags(const Tracks& tracks, KeptTags wanted, AVFormatContext& format, AVStream& video,
                const std::string& name) {
  std::vector<std::string> lost = tracks.tags.left_out;
  if (wanted != KeptTags::none) {
    std::ranges::move(copy_tags(tracks.tags, wanted, format, video), std::back_inserter(lost));
  }
  if (std::string_view(format.oformat->name) == "mov") rename_languages_for_mov(format, lost);
  const AVPixFmtDescriptor* pixels =
      av_pix_fmt_desc_get(static_cast<AVPixelFormat>(video.codecpar->format));
  if (tracks.tags.has_fine_chroma && pixels != nullptr && pixels->log2_chroma_h > 0) {
    lost.emplace_back("the colour detail beyond 4:2:0");
  }
  if (loses_exact_sound(tracks, format))
    lost.emplace_back("lossless sound, which a .mkv file keeps");
  if (tracks.deep) {
    for (const auto& [type, data] : tracks.tags.light_levels)
      compat::set_side_data(video, type, data);
  }
  if (!lost.empty()) log::warning("{} goes without {}", name, joined(lost, "; "));
}

}  // namespace pulvinar::media
