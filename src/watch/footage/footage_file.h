#pragma once

#include <string>
#include <utility>

#include "media/packet_file.h"
#include "watch/storage/archive.h"

namespace pulvinar::watch {

/// A file of a camera's packets, which its archive knows of for as long as it is open.
struct FootageFile {
  FootageFile(Archive& archive, std::filesystem::path path, const std::string& camera,
              const media::CodedPacket& key_frame)
      : entry(archive, std::move(path), camera), packets(entry.path(), key_frame) {}

  Archive::Entry entry;
  media::PacketFile packets;
};

}  // namespace pulvinar::watch
