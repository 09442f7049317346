#pragma once

#include <memory>
#include <utility>

#include "watch/storage/event_store.h"
#include "watch/storage/outage.h"

namespace pulvinar::watch {

/// The folder of --store: the database of events, and their snapshots and clips.
struct Store {
  Store(std::shared_ptr<Archive> files, const std::filesystem::path& folder)
      : archive(std::move(files)), events(folder) {}

  std::shared_ptr<Archive> archive;
  EventStore events;
  Outage outage{"storing events"};
};

}  // namespace pulvinar::watch
