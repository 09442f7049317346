#include "watch/crops.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/atomic_file.h"
#include "core/error.h"
#include "core/log.h"
#include "media/jpeg.h"
#include "media/still.h"
#include "models/labels/window.h"
#include "watch/config/names.h"
#include "watch/storage/event_store.h"

namespace pulvinar::watch {
namespace {

namespace fs = std::filesystem;

class CropWriter {
 public:
  explicit CropWriter(fs::path folder) : folder_(std::move(folder)) {
    std::error_code problem;
    fs::create_directories(folder_, problem);
    if (problem) throw_write_error(folder_.string(), problem.value());
    for (const auto& entry : fs::recursive_directory_iterator(folder_)) {
      earlier_.insert(entry.path().filename());
    }
  }

  void write(const StoredEvent& event) {
    std::optional<devices::PictureBuffer> snapshot;
    for (const models::Region& region : event.in_snapshot.regions) {
      const std::string name = name_of(event, region);
      if (!seen_.insert(name).second) continue;
      if (earlier_.contains(name)) {
        ++counts.known;
        continue;
      }
      if (!snapshot) snapshot = read_snapshot(event);
      if (!snapshot) return;
      Rect window = models::window_around(region, event.in_snapshot.picture, {1, 1});
      window.x -= window.x % 2;
      window.y -= window.y % 2;
      const Picture crop = part_of(snapshot->picture, window);
      AtomicFile file(folder_ / name, false);
      file.write(encoder_.encode(crop, crop.format.size));
      file.commit();
      ++counts.written;
    }
  }

  CropCounts counts;

 private:
  /// The events of a camera and of its zones often show one region in one frame. They share a name.
  static std::string name_of(const StoredEvent& event, const models::Region& region) {
    const auto [x, y, width, height] = region.box;
    return fmt::format("{}-{}-{}-{}x{}+{}+{}.jpg", path_part(event.camera),
                       event.utc.substr(0, event.utc.find('T')), region.id, width, height, x, y);
  }

  static std::optional<devices::PictureBuffer> read_snapshot(const StoredEvent& event) try {
    devices::PictureBuffer snapshot = media::read_still(event.snapshot);
    if (snapshot.picture.format.size == event.in_snapshot.picture) return snapshot;
    throw Error(fmt::format("{} has been resized", event.snapshot.string()));
  } catch (const Error& error) {
    log::warning("skipping a snapshot: {}", error.what());
    return std::nullopt;
  }

  fs::path folder_;
  std::set<std::string> earlier_;
  std::set<std::string> seen_;
  media::JpegEncoder encoder_;
};

}  // namespace

CropCounts export_crops(const CropExport& request) {
  constexpr int kAtOnce = 500;
  std::error_code missing;
  if (!fs::exists(request.store / "events.db", missing)) {
    throw UsageError(fmt::format("{} has no events.db; name the folder of 'pulvinar watch --store'",
                                 request.store.string()));
  }
  EventStore store(request.store, Database::Access::read);
  EventStore::Query query{.camera = request.camera, .most = kAtOnce};
  if (request.camera && store.find(query).empty()) {
    throw UsageError(fmt::format("the store has no event of a camera '{}'", *request.camera));
  }
  CropWriter writer(request.folder);
  for (auto events = store.find(query); !events.empty(); events = store.find(query)) {
    for (const StoredEvent& event : events) {
      // The snapshot of an open event may still be replaced, and retention deletes old ones.
      if (event.state != "open" && fs::exists(event.snapshot, missing)) writer.write(event);
    }
    query.before = events.back().number;
  }
  return writer.counts;
}

}  // namespace pulvinar::watch
