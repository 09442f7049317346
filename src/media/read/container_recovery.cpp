// The part of Container that gets past damage where libav's readers do not.

#include <algorithm>
#include <cmath>
#include <fstream>
#include <numeric>
#include <sstream>

#include "media/read/container.h"
#include "media/read/resync.h"

namespace pulvinar::media {
namespace {

const AVIndexEntry* index_entry_at(AVStream* stream, std::int64_t position) {
  for (int low = 0, high = avformat_index_get_entries_count(stream); low < high;) {
    const int middle = std::midpoint(low, high);
    const AVIndexEntry* entry = avformat_index_get_entry(stream, middle);
    if (entry->pos == position) return entry;
    if (entry->pos < position) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return nullptr;
}

}  // namespace

/// A damaged frame of a GIF may run on over those that follow. True if this one did.
bool Container::cut_overlong_frame(AVPacket& packet) {
  if (!is_plain_file() || !is_format("gif")) return false;
  std::istringstream bytes(std::string(reinterpret_cast<const char*>(packet.data), packet.size));
  const std::optional<std::int64_t> first = find_gif_frame(bytes, 0);
  const std::optional<std::int64_t> second = first ? find_gif_frame(bytes, *first + 1) : first;
  if (!second || packet.pos + *second < search_from_) return false;
  av_shrink_packet(&packet, static_cast<int>(*second));
  search_from_ = packet.pos + *second;
  return skip_to_next_frame();
}

/// libav trusts any IVF frame header, so after a damaged one it returns later frames as one packet.
bool Container::is_phantom_packet(const AVPacket& packet) const {
  constexpr double kLongestStep = 10;
  if (!is_plain_file() || !is_format("ivf")) return false;
  const double step = to_seconds(packet.pts, format_->streams[0]->time_base) - latest_time_;
  const bool odd = packet.size == 0 || (packet.flags & AV_PKT_FLAG_CORRUPT) != 0 ||
                   std::abs(step) > kLongestStep;
  if (!odd) return false;
  std::ifstream file(locator_.text, std::ios::binary);
  return find_ivf_frame(file, packet.pos).value_or(packet.pos) != packet.pos;
}

bool Container::skip_to_next_frame() {
  if (!is_plain_file() || !is_format("gif ivf yuv4mpegpipe")) return false;
  const auto find = is_format("gif")   ? find_gif_frame
                    : is_format("ivf") ? find_ivf_frame
                                       : find_y4m_frame;
  std::ifstream file(locator_.text, std::ios::binary);
  const std::optional<std::int64_t> frame = find(file, search_from_);
  if (!frame) return false;
  search_from_ = *frame + 1;
  avformat_flush(format_.get());  // Probing may have queued more phantom packets.
  return avio_seek(format_->pb, *frame, SEEK_SET) >= 0;
}

/// libav times an AVI's packets by counting them, and so misses those that damage has taken.
void Container::time_by_index(AVPacket& packet) {
  constexpr int kChunkHeaderBytes = 8;
  if (!is_format("avi") || packet.dts == AV_NOPTS_VALUE) return;
  AVStream* stream = format_->streams[packet.stream_index];
  const auto entry = [&](int index) { return avformat_index_get_entry(stream, index); };
  ticks_lost_.resize(format_->nb_streams);
  // Muxers index audio in many ways, so its index is used only after video packets were lost.
  if (stream->codecpar->codec_type != AVMEDIA_TYPE_VIDEO && std::ranges::max(ticks_lost_) == 0) {
    return;
  }
  std::int64_t& lost = ticks_lost_[packet.stream_index];
  if (const AVIndexEntry* own = index_entry_at(stream, packet.pos - kChunkHeaderBytes)) {
    // Sound with samples of one size is indexed by the byte.
    const bool by_byte = stream->codecpar->block_align > 0 && entry(1) != nullptr &&
                         entry(1)->timestamp - entry(0)->timestamp == entry(0)->size;
    const std::int64_t due = own->timestamp / (by_byte ? stream->codecpar->block_align : 1);
    lost = std::max<std::int64_t>(av_sat_sub64(due, packet.dts), 0);
  }
  packet.dts = av_sat_add64(packet.dts, lost);
  if (packet.pts != AV_NOPTS_VALUE) packet.pts = av_sat_add64(packet.pts, lost);
}

}  // namespace pulvinar::media
