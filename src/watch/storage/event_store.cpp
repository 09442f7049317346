#include "watch/storage/event_store.h"

#include <chrono>
#include <utility>

#include "core/error.h"
#include "core/json.h"
#include "core/text.h"

namespace pulvinar::watch {
namespace {

namespace fs = std::filesystem;
using Kind = models::Event::Kind;

// With a write-ahead log, readers never hold the rig up, and a kill damages nothing.
constexpr Database::Format kStoreFormat{
    .version = 1,
    .settings =
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON;"
        "PRAGMA wal_autocheckpoint = 64",
    .schema = R"(
      CREATE TABLE cameras (name TEXT PRIMARY KEY, last_id INTEGER NOT NULL, keep_days REAL);
      CREATE TABLE events (
        number INTEGER PRIMARY KEY AUTOINCREMENT, camera TEXT NOT NULL, id INTEGER NOT NULL,
        utc TEXT NOT NULL, state TEXT NOT NULL, duration REAL, zone TEXT, line TEXT, direction TEXT,
        left_count INTEGER NOT NULL, right_count INTEGER NOT NULL, labels TEXT NOT NULL,
        snapshot TEXT, clip TEXT, snapshots_taken INTEGER NOT NULL DEFAULT 0,
        width INTEGER, height INTEGER);
      CREATE INDEX events_by_id ON events (camera, id);
      CREATE INDEX events_by_time ON events (camera, utc);
      CREATE INDEX events_by_camera ON events (camera);
      CREATE TABLE boxes (
        event INTEGER NOT NULL REFERENCES events ON DELETE CASCADE, region INTEGER NOT NULL,
        x INTEGER NOT NULL, y INTEGER NOT NULL, width INTEGER NOT NULL, height INTEGER NOT NULL,
        label TEXT);
      CREATE INDEX boxes_by_event ON boxes (event);)"};

std::string labels_json(const models::Event& event) {
  std::string text;
  JsonWriter(text).value(event.labels);
  return text;
}

}  // namespace

EventStore::EventStore(fs::path folder, Database::Access access)
    : folder_(std::move(folder)), access_(access) {
  try {
    database();
  } catch (const Error&) {
    if (access == Database::Access::read || !is_disk_full(folder_)) throw;
  }
}

Database& EventStore::database() {
  const fs::path path = folder_ / "events.db";
  std::error_code problem;
  if (database_ && (fs::exists(path, problem) || problem)) return *database_;
  database_.reset();
  if (access_ == Database::Access::write) fs::create_directories(folder_, problem);
  Database opened(path, kStoreFormat, access_);
  if (access_ == Database::Access::write) {
    opened.run("UPDATE events SET state = 'interrupted' WHERE state = 'open'");
  }
  return database_.emplace(std::move(opened));
}

/// Relative, so that the folder can be moved.
Database::Value EventStore::stored_path(const fs::path& path) const {
  return text_or_null(path.empty() ? path : path.lexically_relative(folder_));
}

std::int64_t EventStore::last_id(const std::string& camera) {
  const std::scoped_lock lock(mutex_);
  return database().integer("SELECT last_id FROM cameras WHERE name = ?", {camera});
}

void EventStore::add(const std::string& camera, const models::Event& event, const fs::path& clip) {
  const std::scoped_lock lock(mutex_);
  if (event.kind == Kind::end) {
    return database().run(
        "UPDATE events SET state = 'ended', duration = ?, labels = ? "
        "WHERE camera = ? AND id = ? AND state = 'open'",
        {event.duration, labels_json(event), camera, event.id});
  }
  const bool crosses = event.kind == Kind::cross;
  const std::string none;
  const std::string direction = event.to_right ? "right" : "left";
  database().run(
      "INSERT INTO cameras (name, last_id) VALUES (?, ?) ON CONFLICT DO UPDATE SET last_id = ?2",
      {camera, event.id});
  database().run(
      "INSERT INTO events (camera, id, utc, state, zone, line, direction, left_count, right_count, "
      "labels, clip) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      {camera, event.id, utc_text(event.at.utc.value()), crosses ? "ended" : "open",
       text_or_null(crosses ? none : event.place), text_or_null(crosses ? event.place : none),
       text_or_null(crosses ? direction : none), event.left_count, event.right_count,
       labels_json(event), stored_path(clip)});
}

void EventStore::set_snapshot(const std::string& camera, std::int64_t id, const fs::path& path,
                              const SnapshotRegions& in_snapshot) {
  const std::scoped_lock lock(mutex_);
  Database& store = database();
  const std::int64_t number =
      store.integer("SELECT max(number) FROM events WHERE camera = ? AND id = ?", {camera, id});
  if (number == 0) return;
  store.run("DELETE FROM boxes WHERE event = ?", {number});
  for (const models::Region& region : in_snapshot.regions) {
    const auto [x, y, width, height] = region.box;
    store.run("INSERT INTO boxes VALUES (?, ?, ?, ?, ?, ?, ?)",
              {number, region.id, x, y, width, height, text_or_null(region.label)});
  }
  store.run(
      "UPDATE events SET snapshot = ?, snapshots_taken = snapshots_taken + 1, width = ?, "
      "height = ? WHERE number = ?",
      {stored_path(path), in_snapshot.picture.width, in_snapshot.picture.height, number});
}

StoredEvent EventStore::event_of(const Database::Row& row) const {
  const auto path = [&](int column) {
    return row.is_null(column) ? fs::path() : folder_ / row.text(column);
  };
  const auto small = [&](int column) { return static_cast<int>(row.integer(column)); };
  return {.number = row.integer(0),
          .camera = row.text(1),
          .id = row.integer(2),
          .utc = row.text(3),
          .state = row.text(4),
          .duration = row.is_null(5) ? std::nullopt : std::optional(row.number(5)),
          .zone = row.text(6),
          .line = row.text(7),
          .direction = row.text(8),
          .left_count = row.integer(9),
          .right_count = row.integer(10),
          .labels = row.text(11),
          .snapshot = path(12),
          .clip = path(13),
          .snapshots_taken = small(14),
          .in_snapshot = {{small(15), small(16)}}};
}

void EventStore::read_boxes(StoredEvent& event) {
  const auto add_box = [&](const Database::Row& row) {
    const auto small = [&](int column) { return static_cast<int>(row.integer(column)); };
    event.in_snapshot.regions.push_back({.id = row.integer(0),
                                         .box = {small(1), small(2), small(3), small(4)},
                                         .label = row.text(5)});
  };
  database().run("SELECT region, x, y, width, height, label FROM boxes WHERE event = ?",
                 {event.number}, add_box);
}

std::vector<StoredEvent> EventStore::find(const Query& query) {
  const std::scoped_lock lock(mutex_);
  std::vector<StoredEvent> events;
  const auto add_event = [&](const Database::Row& row) { events.push_back(event_of(row)); };
  if (query.camera) {
    database().run(
        "SELECT * FROM events WHERE camera = ? AND number < ? ORDER BY number DESC LIMIT ?",
        {*query.camera, query.before, query.most}, add_event);
  } else {
    database().run("SELECT * FROM events WHERE number < ? ORDER BY number DESC LIMIT ?",
                   {query.before, query.most}, add_event);
  }
  for (StoredEvent& event : events) read_boxes(event);
  return events;
}

void EventStore::prune(const Retention& retention) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [camera, limit] : age_limits(database(), retention)) {
    database().run(
        "DELETE FROM events WHERE number IN "
        "(SELECT number FROM events WHERE camera = ? AND utc < ? AND state != 'open' LIMIT 500)",
        {camera, utc_text(limit)});
  }
}

}  // namespace pulvinar::watch
