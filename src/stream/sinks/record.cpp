#include "stream/sinks/record.h"

#include "core/json.h"
#include "core/text.h"

namespace pulvinar::stream {
namespace {

constexpr int kTimeDecimals = 6;
constexpr int kPixelDecimals = 2;
constexpr int kScoreDecimals = 4;
constexpr int kCropDecimals = 4;  // Enough to take the path's derivatives from.

void write_region(JsonWriter& json, const models::Region& region) {
  json.member("id", region.id).member("x", region.box.x).member("y", region.box.y);
  json.member("width", region.box.width).member("height", region.box.height);
  json.member("score", Trimmed{region.score, kScoreDecimals});
  if (region.label.empty()) return;
  json.member("label", printable(region.label));
  json.member("confidence", Trimmed{region.confidence, kScoreDecimals});
}

void write_object(JsonWriter& json, const models::Region& object) {
  json.member("id", object.id).member("label", object.detected_as);
  json.member("confidence", Trimmed{object.score, kScoreDecimals});
  json.member("x", object.box.x).member("y", object.box.y);
  json.member("width", object.box.width).member("height", object.box.height);
  if (object.label.empty()) return;
  json.key("recognized").begin_object().member("label", printable(object.label));
  json.member("confidence", Trimmed{object.confidence, kScoreDecimals}).end_object();
}

void write_crop(JsonWriter& json, std::string_view key, const models::Crop& crop) {
  json.key(key).begin_object();
  json.member("x", Trimmed{crop.corner.x, kCropDecimals});
  json.member("y", Trimmed{crop.corner.y, kCropDecimals});
  json.member("width", crop.size.width).member("height", crop.size.height).end_object();
}

void write_framing(JsonWriter& json, const models::Framing& framing) {
  write_crop(json, "crop", framing.crop);
  if (framing.layout != models::Layout::crop) json.member("layout", name_of(framing.layout));
  if (framing.second) write_crop(json, "second_crop", *framing.second);
}

void write_saliency(JsonWriter& json, const Record& record) {
  json.member("cut", record.cut).key("peak").begin_object();
  json.member("x", Trimmed{record.peak.x, kPixelDecimals});
  json.member("y", Trimmed{record.peak.y, kPixelDecimals}).end_object();
  json.key("regions").objects(record.regions, [&](const auto& each) { write_region(json, each); });
}

}  // namespace

void append_json_line(std::string& text, const Record& record) {
  JsonWriter json(text);
  json.begin_object().member("schema", Record::kSchema).member("stream", record.stream);
  json.member("frame", record.frame).member("time", Trimmed{record.time, kTimeDecimals});
  json.member("width", record.size.width).member("height", record.size.height);
  if (record.saliency) write_saliency(json, record);
  if (record.objects) {
    json.key("objects").objects(*record.objects,
                                [&](const auto& each) { write_object(json, each); });
  }
  if (record.framing) write_framing(json, *record.framing);
  if (!record.stages.empty()) json.member("stages", RawJson{record.stages});
  if (record.live) json.member("name", record.live->name).member("utc", utc_text(record.live->utc));
  json.end_object();
  text += '\n';
}

}  // namespace pulvinar::stream
