#include "watch/web/rig_routes.h"

#include <fmt/core.h>

#include "core/parse.h"
#include "watch/web/api.h"
#include "watch/web/json_reply.h"

namespace pulvinar::watch {
namespace {

constexpr NumberRange kEventNumbers{0, 1e15};

void write_shapes(JsonWriter& json, std::string_view key, std::span<const models::Shape> shapes) {
  constexpr int kDecimals = 6;
  json.key(key).objects(shapes, [&](const models::Shape& shape) {
    json.member("name", shape.name).key("points").begin_array();
    for (const auto [x, y] : shape.points) {
      json.begin_array().value(Trimmed{x, kDecimals}).value(Trimmed{y, kDecimals}).end_array();
    }
    json.end_array();
  });
}

serve::Reply list_cameras(CameraRig& rig) {
  return json_reply([&](JsonWriter& json) {
    json.member("store", rig.store() != nullptr);
    json.key("cameras").objects(rig.cameras(), [&](const CameraView& camera) {
      json.member("stream", camera.stream).member("name", camera.section.name);
      write_shapes(json, "zones", camera.settings.zones);
      write_shapes(json, "lines", camera.settings.lines);
      write_shapes(json, "masks", camera.settings.masks);
    });
  });
}

bool is_there(const std::filesystem::path& path) {
  std::error_code missing;
  return std::filesystem::is_regular_file(path, missing);
}

bool has_whole_clip(const Store& store, const StoredEvent& event) {
  return is_there(event.clip) && !store.archive->is_writing(event.clip);
}

void write_event(JsonWriter& json, const Store& store, const StoredEvent& event) {
  const auto text_member = [&](std::string_view key, const std::string& text) {
    json.member_or_null(key, !text.empty(), text);
  };
  json.member("number", event.number).member("name", event.camera).member("id", event.id);
  text_member("zone", event.zone);
  text_member("line", event.line);
  text_member("to", event.direction);
  if (event.line.empty()) {
    json.member("counts", nullptr);
  } else {
    json.key("counts").begin_object().member("left", event.left_count);
    json.member("right", event.right_count).end_object();
  }
  json.member("utc", event.utc).member("state", event.state).member("duration", event.duration);
  json.member("labels", RawJson{event.labels});
  json.member("width", event.in_snapshot.picture.width);
  json.member("height", event.in_snapshot.picture.height);
  json.key("boxes").objects(event.in_snapshot.regions, [&](const models::Region& region) {
    json.member("id", region.id).member("x", region.box.x).member("y", region.box.y);
    json.member("width", region.box.width).member("height", region.box.height);
    text_member("label", region.label);
  });
  json.member_or_null("snapshot", is_there(event.snapshot),
                      fmt::format("events/{}.jpg?v={}", event.number, event.snapshots_taken));
  json.member_or_null("clip", has_whole_clip(store, event),
                      fmt::format("events/{}.mp4", event.number));
}

serve::Reply list_events(Store& store, const std::map<std::string, std::string>& asked) {
  constexpr int kPageSize = 50;
  EventStore::Query query{.most = kPageSize};
  if (asked.contains("camera")) query.camera = asked.at("camera");
  if (asked.contains("before")) {
    const auto before = number_within<std::int64_t>(asked.at("before"), kEventNumbers);
    if (!before) return {400, "'before' takes the number of an event.\n"};
    query.before = *before;
  }
  return json_reply([&](JsonWriter& json) {
    json.key("events").objects(store.events.find(query),
                               [&](const StoredEvent& event) { write_event(json, store, event); });
  });
}

/// `name` is NUMBER.jpg or NUMBER.mp4. The path comes from the store, and never from the request.
serve::Reply event_file(Store& store, const std::string& name) {
  const auto number = number_within<std::int64_t>(name.substr(0, name.find('.')), kEventNumbers);
  for (const StoredEvent& event : store.events.find({.before = number.value_or(0) + 1})) {
    if (name == fmt::format("{}.jpg", event.number) && is_there(event.snapshot)) {
      return {.body = "", .type = "image/jpeg", .file = event.snapshot};
    }
    if (name == fmt::format("{}.mp4", event.number) && has_whole_clip(store, event)) {
      return {.body = "", .type = "video/mp4", .file = event.clip};
    }
  }
  return {404, "The store has no such file.\n"};
}

}  // namespace

std::optional<serve::Reply> answer_for_rig(CameraRig& rig, const serve::Request& request) {
  constexpr std::string_view kEventFiles = "/events/";
  const std::string& path = request.path;
  if (path.starts_with("/api/")) return answer_api(rig, request);
  if (request.method != "GET" && request.method != "HEAD") return std::nullopt;
  if (path == "/cameras") return list_cameras(rig);
  if (path != "/events" && !path.starts_with(kEventFiles)) return std::nullopt;
  Store* store = rig.store();
  if (store == nullptr) return serve::Reply{404, "No events are kept; set 'store'.\n"};
  if (path == "/events") return list_events(*store, request.query);
  return event_file(*store, path.substr(kEventFiles.size()));
}

}  // namespace pulvinar::watch
