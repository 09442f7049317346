#ifdef PULVINAR_HAS_GST_ANALYTICS
#define GST_USE_UNSTABLE_API
#include <gst/analytics/analytics.h>
#endif

#include "gst/element_test.h"
#include "support/color_networks.h"
#include "support/scratch_folder.h"

namespace pulvinar::gst {
namespace {

class ObjectMetasTest : public ElementTest {
 protected:
  static constexpr Rect kRed{18, 12, 30, 36};

  void SetUp() override { SKIP_WITHOUT_ONNXRUNTIME(); }

  [[nodiscard]] Owned<GstBuffer> frame(int number) const {
    Owned<GstBuffer> buffer = footage.frame(number);
    const std::string pixels = test::color_frame(footage.size, {{kRed}});
    gst_buffer_fill(buffer.get(), 0, pixels.data(), pixels.size());
    return buffer;
  }

  test::ScratchFolder folder;
  Footage footage{"Y444"};
  std::string recognize = " recognize=" + test::write_color_classifier(folder / "c.onnx");
};

TEST_F(ObjectMetasTest, ObjectsTakeThePlaceOfRegions) {
  ElementHarness element("detect-on=frame recognize-on=objects detect=" +
                             test::write_color_detector(folder / "d.onnx") + recognize,
                         footage);
  for (int number = 0; number < 3; ++number) element.push(frame(number));
  const Owned<GstBuffer> buffer = std::move(element.output().at(2));
  ASSERT_EQ(gst_buffer_get_n_meta(buffer.get(), GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE), 1);
  auto* region = gst_buffer_get_video_region_of_interest_meta_id(buffer.get(), 1);
  EXPECT_STREQ(g_quark_to_string(region->roi_type), "red");
  EXPECT_NEAR(region->x, kRed.x, 1);
  EXPECT_NEAR(region->h, kRed.height, 2);
  const GstStructure* details =
      gst_video_region_of_interest_meta_get_param(region, "pulvinar-object");
  EXPECT_STREQ(gst_structure_get_string(details, "recognized"), "reddish");
  const GValue* objects = gst_structure_get_value(record_of(buffer), "objects");
  EXPECT_TRUE(gst_structure_is_equal(gst_value_get_structure(gst_value_array_get_value(objects, 0)),
                                     details));

#ifdef PULVINAR_HAS_GST_ANALYTICS
  GstAnalyticsRelationMeta* meta = gst_buffer_get_analytics_relation_meta(buffer.get());
  GstAnalyticsODMtd object;
  ASSERT_TRUE(gst_analytics_relation_meta_get_od_mtd(meta, 0, &object));
  EXPECT_EQ(gst_analytics_od_mtd_get_obj_type(&object), region->roi_type);
  GstAnalyticsTrackingMtd track;
  ASSERT_TRUE(gst_analytics_relation_meta_get_direct_related(
      meta, object.id, GST_ANALYTICS_REL_TYPE_RELATE_TO, gst_analytics_tracking_mtd_get_mtd_type(),
      nullptr, &track));
  guint64 id = 0;
  GstClockTime first_seen = 1;
  GstClockTime last_seen = 0;
  gboolean lost = FALSE;
  gst_analytics_tracking_mtd_get_info(&track, &id, &first_seen, &last_seen, &lost);
  EXPECT_EQ(std::tuple(id, first_seen, last_seen), std::tuple(1, 0, 2 * kFrameTime));
#endif
}

TEST_F(ObjectMetasTest, NamesWhatUpstreamHasFound) {
  ElementHarness element("recognize-upstream=true" + recognize, footage);
  Owned<GstBuffer> input = frame(0);
  gst_buffer_add_video_region_of_interest_meta(input.get(), "thing", kRed.x, kRed.y, kRed.width,
                                               kRed.height)
      ->id = 77;
  gst_buffer_add_video_region_of_interest_meta(input.get(), "far", 4000, 0, 9, 9)->id = 78;
#ifdef PULVINAR_HAS_GST_ANALYTICS
  GstAnalyticsODMtd object;
  gst_analytics_relation_meta_add_od_mtd(gst_buffer_add_analytics_relation_meta(input.get()), 0,
                                         kRed.x, kRed.y, kRed.width, kRed.height, 1, &object);
#endif
  element.push(std::move(input));
  const Owned<GstBuffer> output = std::move(element.output().at(0));
  const auto label_of = [&](int id) {
    return gst_video_region_of_interest_meta_get_param(
        gst_buffer_get_video_region_of_interest_meta_id(output.get(), id), "pulvinar-label");
  };
  EXPECT_STREQ(gst_structure_get_string(label_of(77), "label"), "reddish");
  EXPECT_EQ(label_of(78), nullptr);

#ifdef PULVINAR_HAS_GST_ANALYTICS
  GstAnalyticsClsMtd kind;
  ASSERT_TRUE(gst_analytics_relation_meta_get_direct_related(
      gst_buffer_get_analytics_relation_meta(output.get()), object.id,
      GST_ANALYTICS_REL_TYPE_RELATE_TO, gst_analytics_cls_mtd_get_mtd_type(), nullptr, &kind));
  EXPECT_STREQ(g_quark_to_string(gst_analytics_cls_mtd_get_quark(&kind, 0)), "reddish");
#endif
}

}  // namespace
}  // namespace pulvinar::gst
