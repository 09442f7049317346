#include "stream/sinks/event_record.h"

#include <array>

#include "core/json.h"
#include "core/text.h"

namespace pulvinar::stream {

std::string event_json(const models::Event& event, int stream, const std::string& name,
                       const EventMedia& media) {
  using Kind = models::Event::Kind;
  constexpr std::array<std::string_view, 3> kKinds{"start", "end", "cross"};
  constexpr int kSecondDecimals = 6;
  std::string text;
  JsonWriter json(text);
  json.begin_object().member("schema", kEventSchema);
  json.member("event", kKinds.at(static_cast<std::size_t>(event.kind))).member("id", event.id);
  json.member("stream", stream).member("name", name);
  json.member("time", Trimmed{event.at.time, kSecondDecimals});
  if (event.at.utc) json.member("utc", utc_text(*event.at.utc));
  if (event.kind == Kind::cross) {
    json.member("line", event.place).member("to", event.to_right ? "right" : "left");
    json.member("region", event.region).key("counts").begin_object();
    json.member("left", event.left_count).member("right", event.right_count).end_object();
  } else {
    json.member_or_null("zone", !event.place.empty(), event.place);
  }
  if (event.kind == Kind::end) json.member("duration", Trimmed{event.duration, kSecondDecimals});
  json.member("labels", event.labels);
  if (!media.snapshot.empty()) json.member("snapshot", media.snapshot);
  if (!media.clip.empty()) json.member("clip", media.clip);
  json.end_object();
  return text;
}

}  // namespace pulvinar::stream
