#include "gst/analytics.h"

#ifdef PULVINAR_HAS_GST_ANALYTICS

#define GST_USE_UNSTABLE_API
#include <gst/analytics/analytics.h>

namespace pulvinar::gst {
namespace {

void relate(const GstAnalyticsODMtd& object, guint other) {
  gst_analytics_relation_meta_set_relation(object.meta, GST_ANALYTICS_REL_TYPE_RELATE_TO, object.id,
                                           other);
}

void add_class(const GstAnalyticsODMtd& object, const Label& label) {
  GstAnalyticsClsMtd kind;
  if (gst_analytics_relation_meta_add_one_cls_mtd(object.meta, label.confidence,
                                                  g_quark_from_string(label.name.c_str()), &kind)) {
    relate(object, kind.id);
  }
}

}  // namespace

void Analytics::add_metas(GstBuffer* buffer, const Result& result, bool of_objects) {
  constexpr int kFramesToReturn = 1000;  // A lost track may come back within seconds.
  std::erase_if(tracks_, [&](const auto& entry) {
    return result.frame() - entry.second.last_frame > kFramesToReturn;
  });
  for (const Object& object : result.objects()) {
    add_meta(buffer, result.frame(), object.region(), g_quark_from_string(object.label().c_str()));
  }
  if (of_objects) return;
  for (const Region& region : result.regions()) {
    add_meta(buffer, result.frame(), region, type_of(region));
  }
}

void Analytics::add_meta(GstBuffer* buffer, std::int64_t frame, const Region& region, GQuark type) {
  const GstClockTime now = GST_BUFFER_PTS(buffer);
  Track& track = tracks_.try_emplace(region.id(), Track{now, 0}).first->second;
  track.last_frame = frame;

  // A buffer has one relation meta, which all elements add to.
  GstAnalyticsRelationMeta* meta = gst_buffer_get_analytics_relation_meta(buffer);
  if (meta == nullptr) meta = gst_buffer_add_analytics_relation_meta(buffer);
  const Rect box = region.box();
  GstAnalyticsODMtd object;
  if (!gst_analytics_relation_meta_add_od_mtd(meta, type, box.x, box.y, box.width, box.height,
                                              region.score(), &object)) {
    return;
  }
  GstAnalyticsTrackingMtd tracking;
  if (gst_analytics_relation_meta_add_tracking_mtd(meta, region.id(), track.first_seen,
                                                   &tracking)) {
    gst_analytics_tracking_mtd_update_last_seen(&tracking, now);
    relate(object, tracking.id);
  }
  if (!region.label().empty()) add_class(object, {region.label(), region.confidence()});
}

std::vector<UpstreamRegion> upstream_analytics_objects(GstBuffer* buffer) {
  std::vector<UpstreamRegion> regions;
  GstAnalyticsRelationMeta* meta = gst_buffer_get_analytics_relation_meta(buffer);
  GstAnalyticsODMtd object;
  void* state = nullptr;
  while (meta != nullptr && gst_analytics_relation_meta_iterate(
                                meta, &state, gst_analytics_od_mtd_get_mtd_type(), &object)) {
    Rect box;
    float confidence = 0;
    gst_analytics_od_mtd_get_location(&object, &box.x, &box.y, &box.width, &box.height,
                                      &confidence);
    regions.push_back({box, [object](const Label& label) { add_class(object, label); }});
  }
  return regions;
}

}  // namespace pulvinar::gst

#else

namespace pulvinar::gst {

void Analytics::add_metas(GstBuffer*, const Result&, bool) {}

std::vector<UpstreamRegion> upstream_analytics_objects(GstBuffer*) {
  return {};
}

}  // namespace pulvinar::gst

#endif
