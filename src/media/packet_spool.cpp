#include "media/packet_spool.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <span>

#include "core/error.h"

namespace pulvinar::media {
namespace {

/// The data follows, and then each piece of side data after its own header.
struct SpooledPacket {
  std::int64_t track, pts, dts, duration, flags, bytes, side_data;
};

struct SpooledSideData {
  std::size_t type, bytes;
};

void check_spool(bool succeeded) {
  if (succeeded) return;
  throw Error(fmt::format("cannot keep sound in a temporary file: {}; free some space in /tmp",
                          describe(AVERROR(errno))));
}

}  // namespace

PacketSpool::PacketSpool() : file_(std::tmpfile(), std::fclose) {
  check_spool(file_ != nullptr);
}

void PacketSpool::append(const PassthroughPacket& passthrough) {
  const auto write = [&](const void* data, std::size_t bytes) {
    check_spool(bytes == 0 || std::fwrite(data, bytes, 1, file_.get()) == 1);
  };
  const AVPacket& packet = *passthrough.packet;
  const auto track = std::ranges::find(tracks_, passthrough.track) - tracks_.begin();
  if (track == std::ssize(tracks_)) tracks_.push_back(passthrough.track);
  const SpooledPacket header{track,
                             packet.pts,
                             packet.dts,
                             packet.duration,
                             packet.flags,
                             packet.size,
                             packet.side_data_elems};
  write(&header, sizeof header);
  write(packet.data, packet.size);
  for (const AVPacketSideData& side : std::span(packet.side_data, packet.side_data_elems)) {
    const SpooledSideData side_header{side.type, side.size};
    write(&side_header, sizeof side_header);
    write(side.data, side.size);
  }
  ++count_;
}

void PacketSpool::replay(const std::function<void(PassthroughPacket)>& take) const {
  const auto read = [&](void* data, std::size_t bytes) {
    check_spool(bytes == 0 || std::fread(data, bytes, 1, file_.get()) == 1);
  };
  check_spool(std::fseek(file_.get(), 0, SEEK_SET) == 0);
  for (std::size_t index = 0; index < count_; ++index) {
    SpooledPacket header{};
    read(&header, sizeof header);
    PacketPtr packet = make_packet();
    check(av_new_packet(packet.get(), static_cast<int>(header.bytes)), "allocate a packet");
    read(packet->data, packet->size);
    packet->pts = header.pts;
    packet->dts = header.dts;
    packet->duration = header.duration;
    packet->flags = static_cast<int>(header.flags);
    for (int piece = 0; piece < header.side_data; ++piece) {
      SpooledSideData side{};
      read(&side, sizeof side);
      const auto type = static_cast<AVPacketSideDataType>(side.type);
      read(allocated(av_packet_new_side_data(packet.get(), type, side.bytes)), side.bytes);
    }
    take({tracks_[header.track], std::move(packet)});
  }
}

}  // namespace pulvinar::media
