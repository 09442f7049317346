#pragma once

#include <cstdint>
#include <filesystem>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "models/events/event_detector.h"
#include "watch/storage/archive.h"

namespace pulvinar::watch {

/// The regions that a snapshot shows of its event.
struct SnapshotRegions {
  Size picture;
  std::vector<models::Region> regions{};
};

struct StoredEvent {
  std::int64_t number = 0;  ///< In the store, from 1.
  std::string camera{};
  std::int64_t id = 0;
  std::string utc{};
  std::string state{};  ///< "open", "ended", or "interrupted" by the end of the program.
  std::optional<double> duration{};
  std::string zone{};
  std::string line{};
  std::string direction{};
  std::int64_t left_count = 0;
  std::int64_t right_count = 0;
  std::string labels{};              ///< A JSON array.
  std::filesystem::path snapshot{};  ///< These are empty for none. Retention may have deleted them.
  std::filesystem::path clip{};
  int snapshots_taken = 0;
  SnapshotRegions in_snapshot{};
};

/// The events of a rig, in FOLDER/events.db. Thread safe. Each method throws Error.
class EventStore {
 public:
  struct Query {
    std::optional<std::string> camera{};
    std::int64_t before = INT64_MAX;  ///< A number.
    std::int64_t most = 1;
  };

  /// To write, the caller must hold the folder's Archive. On a full disk it opens later.
  explicit EventStore(std::filesystem::path folder,
                      Database::Access access = Database::Access::write);

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }

  std::int64_t last_id(const std::string& camera);

  /// A start or a crossing is a new row, and an end completes its start's. `clip` may be empty.
  void add(const std::string& camera, const models::Event& event,
           const std::filesystem::path& clip);

  void set_snapshot(const std::string& camera, std::int64_t id, const std::filesystem::path& path,
                    const SnapshotRegions& in_snapshot);

  /// The newest first.
  std::vector<StoredEvent> find(const Query& query);

  /// Deletes some of the events that are older than `retention` allows.
  void prune(const Retention& retention);

 private:
  Database& database();
  [[nodiscard]] Database::Value stored_path(const std::filesystem::path& path) const;
  [[nodiscard]] StoredEvent event_of(const Database::Row& row) const;
  void read_boxes(StoredEvent& event);

  std::filesystem::path folder_;
  Database::Access access_;
  std::mutex mutex_;
  std::optional<Database> database_;
};

}  // namespace pulvinar::watch
