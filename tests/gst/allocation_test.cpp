#include "gst/element_test.h"

namespace pulvinar::gst {
namespace {

struct Offer {
  bool has_pool = false;
  unsigned least = 0;
  unsigned most = 0;

  friend bool operator==(const Offer&, const Offer&) = default;
};

class AllocationTest : public ElementTest {
 protected:
  /// What upstream is told, if downstream offers this, and takes video and crop metas.
  static Owned<GstQuery> ask(ElementHarness& element, Offer offer) {
    const auto answer = [](GstPad*, GstPadProbeInfo* info, void* data) {
      GstQuery* query = GST_PAD_PROBE_INFO_QUERY(info);
      const Offer& offered = *static_cast<Offer*>(data);
      if (offered.has_pool) {
        const Owned<GstBufferPool> pool(gst_video_buffer_pool_new());
        gst_query_add_allocation_pool(query, pool.get(), 1, offered.least, offered.most);
      }
      gst_query_add_allocation_meta(query, GST_VIDEO_CROP_META_API_TYPE, nullptr);
      gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, nullptr);
      return GST_PAD_PROBE_HANDLED;
    };
    GstPad* downstream = element.harness()->sinkpad;
    const gulong probe =
        gst_pad_add_probe(downstream, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, answer, &offer, nullptr);
    Owned<GstQuery> query(gst_query_new_allocation(Footage().caps().get(), TRUE));
    EXPECT_TRUE(gst_pad_peer_query(element.harness()->srcpad, query.get()));
    gst_pad_remove_probe(downstream, probe);
    return query;
  }

  static Offer offer_in(const Owned<GstQuery>& query) {
    Offer offer;
    GstBufferPool* pool = nullptr;
    gst_query_parse_nth_allocation_pool(query.get(), 0, &pool, nullptr, &offer.least, &offer.most);
    offer.has_pool = Owned<GstBufferPool>(pool) != nullptr;
    return offer;
  }
};

TEST_F(AllocationTest, PassesOnWhatDownstreamOffersButForCropping) {
  ElementHarness element;
  const Owned<GstQuery> query = ask(element, {true, 2, 2});
  EXPECT_EQ(offer_in(query), (Offer{true, 2, 2}));
  EXPECT_TRUE(gst_query_find_allocation_meta(query.get(), GST_VIDEO_META_API_TYPE, nullptr));
  EXPECT_FALSE(gst_query_find_allocation_meta(query.get(), GST_VIDEO_CROP_META_API_TYPE, nullptr));
}

TEST_F(AllocationTest, AsksForTheBuffersThatItHolds) {
  ElementHarness element("frame-delay=3");
  EXPECT_EQ(offer_in(ask(element, {})), (Offer{false, 3, 0}));
  EXPECT_EQ(offer_in(ask(element, {true, 2, 0})), (Offer{true, 5, 0}));
  EXPECT_EQ(offer_in(ask(element, {true, 2, 6})), (Offer{true, 5, 6}));
  EXPECT_EQ(offer_in(ask(element, {true, 2, 5})), (Offer{false, 5, 0}));
}

}  // namespace
}  // namespace pulvinar::gst
