#include "gst/metas.h"

#include <gst/video/video.h>

#include <array>

namespace pulvinar::gst {
namespace {

constexpr const char* kRecordMeta = "PulvinarSaliencyMeta";

/// The buffer shares the map's memory.
Owned<GstBuffer> wrap_map(const Map& map) {
  const std::size_t bytes = map.size.area() * sizeof(float);
  return Owned<GstBuffer>(gst_buffer_new_wrapped_full(
      GST_MEMORY_FLAG_READONLY, const_cast<float*>(map.values.get()), bytes, 0, bytes, new Map(map),
      [](void* kept) { delete static_cast<Map*>(kept); }));
}

GstStructure* describe_box(const char* name, const Region& region) {
  const Rect box = region.box();
  // clang-format off
  return gst_structure_new(name,
      "id", G_TYPE_INT64, gint64{region.id()},
      "x", G_TYPE_INT, box.x,
      "y", G_TYPE_INT, box.y,
      "width", G_TYPE_INT, box.width,
      "height", G_TYPE_INT, box.height, nullptr);
  // clang-format on
}

void set_label(GstStructure* fields, const Label& label, const char* name_key = "label",
               const char* confidence_key = "confidence") {
  gst_structure_set(fields, name_key, G_TYPE_STRING, label.name.c_str(), confidence_key,
                    G_TYPE_DOUBLE, double{label.confidence}, nullptr);
}

GstStructure* describe_region(const Region& region) {
  GstStructure* fields = describe_box("pulvinar-region", region);
  gst_structure_set(fields, "score", G_TYPE_DOUBLE, double{region.score()}, nullptr);
  if (!region.label().empty()) set_label(fields, {region.label(), region.confidence()});
  return fields;
}

GstStructure* describe_object(const Object& object) {
  const Region region = object.region();
  GstStructure* fields = describe_box("pulvinar-object", region);
  set_label(fields, {object.label(), object.confidence()});
  if (!region.label().empty()) {
    set_label(fields, {region.label(), region.confidence()}, "recognized", "recognized-confidence");
  }
  return fields;
}

template <class Thing>
void set_array(GstStructure* record, const char* name, const std::vector<Thing>& things,
               GstStructure* (*describe)(const Thing&)) {
  GValue array = G_VALUE_INIT;
  gst_value_array_init(&array, things.size());
  for (const Thing& thing : things) {
    GValue item = G_VALUE_INIT;
    g_value_take_boxed(g_value_init(&item, GST_TYPE_STRUCTURE), describe(thing));
    gst_value_array_append_and_take_value(&array, &item);
  }
  gst_structure_take_value(record, name, &array);
}

void add_region_meta(GstBuffer* buffer, const Region& region, GQuark type, GstStructure* fields) {
  const Rect box = region.box();
  GstVideoRegionOfInterestMeta* meta = gst_buffer_add_video_region_of_interest_meta_id(
      buffer, type, box.x, box.y, box.width, box.height);
  meta->id = static_cast<int>(region.id());
  meta->parent_id = -1;
  gst_video_region_of_interest_meta_add_param(meta, fields);
}

}  // namespace

GQuark type_of(const Region& region) {
  const std::string label = region.label();
  return g_quark_from_string(label.empty() ? "salient" : label.c_str());
}

void register_record_meta() {
  // A record states the size that it is for. So it has no tags, and every filter passes it on.
  std::array<const char*, 1> tags{};
  gst_meta_register_custom(kRecordMeta, tags.data(), nullptr, nullptr, nullptr);
}

Owned<GstStructure> make_record(const Result& result, const GstBuffer* buffer,
                                const GstSegment& segment, bool with_map) {
  const GstClockTime pts = GST_BUFFER_PTS(buffer);
  const auto in_segment = [&](auto convert) -> GstClockTime {
    return segment.format == GST_FORMAT_TIME ? convert(&segment, GST_FORMAT_TIME, pts)
                                             : GST_CLOCK_TIME_NONE;
  };
  // clang-format off
  Owned<GstStructure> record(gst_structure_new("pulvinar-saliency",
      "timestamp", G_TYPE_UINT64, pts,
      "stream-time", G_TYPE_UINT64, in_segment(gst_segment_to_stream_time),
      "running-time", G_TYPE_UINT64, in_segment(gst_segment_to_running_time),
      "duration", G_TYPE_UINT64, GST_BUFFER_DURATION(buffer),
      "frame", G_TYPE_INT64, gint64{result.frame()},
      "width", G_TYPE_INT, result.size().width,
      "height", G_TYPE_INT, result.size().height,
      "cut", G_TYPE_BOOLEAN, gboolean{result.cut()},
      "peak-x", G_TYPE_DOUBLE, double{result.peak().x},
      "peak-y", G_TYPE_DOUBLE, double{result.peak().y},
      "json", G_TYPE_STRING, result.json().c_str(), nullptr));
  set_array(record.get(), "regions", result.regions(), describe_region);
  set_array(record.get(), "objects", result.objects(), describe_object);
  if (with_map) {
    const Map map = result.map();
    gst_structure_set(record.get(),
        "map", GST_TYPE_BUFFER, wrap_map(map).get(),
        "map-width", G_TYPE_INT, map.size.width,
        "map-height", G_TYPE_INT, map.size.height, nullptr);
  }
  // clang-format on
  return record;
}

void add_record_meta(GstBuffer* buffer, const GstStructure& record) {
  // Readers find only one such meta, so this replaces that of an upstream element.
  GstCustomMeta* meta = gst_buffer_get_custom_meta(buffer, kRecordMeta);
  if (meta == nullptr) meta = gst_buffer_add_custom_meta(buffer, kRecordMeta);
  GstStructure* fields = gst_custom_meta_get_structure(meta);
  gst_structure_remove_all_fields(fields);
  for (int index = 0; index < gst_structure_n_fields(&record); ++index) {
    const char* name = gst_structure_nth_field_name(&record, index);
    gst_structure_set_value(fields, name, gst_structure_get_value(&record, name));
  }
}

void add_region_metas(GstBuffer* buffer, const Result& result, bool of_objects) {
  for (const Object& object : result.objects()) {
    add_region_meta(buffer, object.region(), g_quark_from_string(object.label().c_str()),
                    describe_object(object));
  }
  if (of_objects) return;
  for (const Region& region : result.regions()) {
    add_region_meta(buffer, region, type_of(region), describe_region(region));
  }
}

std::vector<UpstreamRegion> upstream_region_metas(GstBuffer* buffer) {
  std::vector<UpstreamRegion> regions;
  void* state = nullptr;
  while (auto* meta =
             reinterpret_cast<GstVideoRegionOfInterestMeta*>(gst_buffer_iterate_meta_filtered(
                 buffer, &state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE))) {
    const auto attach = [meta](const Label& label) {
      GstStructure* fields = gst_structure_new_empty("pulvinar-label");
      set_label(fields, label);
      gst_video_region_of_interest_meta_add_param(meta, fields);
    };
    regions.push_back({{static_cast<int>(meta->x), static_cast<int>(meta->y),
                        static_cast<int>(meta->w), static_cast<int>(meta->h)},
                       attach});
  }
  return regions;
}

}  // namespace pulvinar::gst
