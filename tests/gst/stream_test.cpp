#include <pulvinar/processor.h>

#include "gst/element_test.h"

namespace pulvinar::gst {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// The dynamic map shows what is remembered of earlier frames.
const std::string kMotion = "model=classic pathway=dynamic ";

class StreamTest : public ElementTest {
 protected:
  static Owned<GstBuffer> marked(int number) {
    Owned<GstBuffer> buffer = Footage().frame(number);
    GST_BUFFER_FLAG_SET(buffer.get(), GST_BUFFER_FLAG_DISCONT);
    return buffer;
  }

  /// The library's last map of these frames, told of those that are missing between them.
  static std::vector<float> map_after(const std::vector<int>& numbers,
                                      const Footage& footage = {}) {
    Processor processor(
        {{"devices", "cpu"}, {"size", "64"}, {"model", "classic"}, {"pathway", "dynamic"}});
    Map map;
    for (int expected = numbers.front(); const int number : numbers) {
      const std::string pixels = footage.components(footage.frame(number).get());
      const int dropped = number - std::exchange(expected, number + 1);
      map =
          processor
              .process({.size = footage.size, .planes = {pixels.data()}, .dropped_before = dropped})
              .map();
    }
    return {map.values.get(), map.values.get() + map.size.area()};
  }

  static void send_segment(ElementHarness& element) {
    GstSegment segment;
    gst_segment_init(&segment, GST_FORMAT_TIME);
    element.push_event(gst_event_new_segment(&segment));
  }

  /// Makes the frames before `number` too late.
  static void complain(ElementHarness& element, int number) {
    gst_harness_push_upstream_event(
        element.harness(),
        gst_event_new_qos(GST_QOS_TYPE_UNDERFLOW, 2, 1, (number - 1) * kFrameTime));
  }
};

TEST_F(StreamTest, RenegotiatesInMidStream) {
  const Footage other{"NV12", {50, 70}};
  ElementHarness element(kMotion + "frame-delay=2");
  element.feed(0, 3);
  element.change_to(other);
  const Buffers before = element.output();
  ASSERT_THAT(numbers_of(before), ElementsAre(0, 1, 2));
  EXPECT_EQ(map_of(before[2]), map_after({0, 1, 2}));

  element.feed(3, 7);
  const Buffers after = element.output();
  EXPECT_THAT(json_of(after.at(1)), HasSubstr(R"("frame":4,"time":0.16,"width":50,"height":70)"));
  EXPECT_EQ(map_of(after[1]), map_after({3, 4}, other));
  const Owned<GstCaps> caps(gst_pad_get_current_caps(element.harness()->sinkpad));
  EXPECT_TRUE(gst_caps_is_equal(caps.get(), other.caps().get()));
}

TEST_F(StreamTest, KeepsItsPastThroughEventsThatBreakNothing) {
  ElementHarness element(kMotion);
  element.feed(0, 2);
  gst_harness_push_upstream_event(element.harness(), gst_event_new_reconfigure());
  element.feed(2, 3);
  element.change_to({.fields = "framerate=30/1"});
  send_segment(element);
  element.feed(3, 4);
  EXPECT_EQ(map_of(element.output().at(3)), map_after({0, 1, 2, 3}));
  EXPECT_NE(map_after({3}), map_after({0, 1, 2, 3}));
}

TEST_F(StreamTest, AFlushDropsWhatIsHeldAndForgetsThePast) {
  ElementHarness element(kMotion + "frame-delay=2");
  element.feed(0, 4);
  element.push_event(gst_event_new_flush_start());
  EXPECT_EQ(element.push(Footage().frame(4)), GST_FLOW_FLUSHING);
  element.push_event(gst_event_new_flush_stop(TRUE));
  send_segment(element);
  element.feed(4, 8);
  const Buffers output = element.output();
  ASSERT_THAT(numbers_of(output), ElementsAre(0, 1, 4, 5));
  EXPECT_EQ(map_of(output[3]), map_after({4, 5}));
  EXPECT_EQ(element.error(), "");
}

TEST_F(StreamTest, ANewStreamForgetsThePast) {
  ElementHarness element(kMotion);
  element.feed(0, 3);
  element.push_event(gst_event_new_stream_start("another"));
  element.feed(3, 5);
  EXPECT_EQ(map_of(element.output().at(4)), map_after({3, 4}));
}

TEST_F(StreamTest, ADiscontinuityForgetsThePastUnlessAFewFramesWereLost) {
  const std::vector<std::pair<int, std::vector<int>>> cases{
      {4, {4, 5}}, {0, {0, 1}}, {50, {50, 51}}, {6, {1, 2, 3, 6, 7}}};
  for (const auto& [resumes_at, remembered] : cases) {
    ElementHarness element(kMotion + "frame-delay=1");
    element.feed(1, 4);
    ASSERT_EQ(element.push(marked(resumes_at)), GST_FLOW_OK);
    element.feed(resumes_at + 1, resumes_at + 3);
    const Buffers output = element.output();
    ASSERT_THAT(numbers_of(output), ElementsAre(1, 2, 3, resumes_at, resumes_at + 1));
    EXPECT_EQ(map_of(output[4]), map_after(remembered)) << resumes_at;
    for (int index = 0; index < 5; ++index) {
      EXPECT_EQ(GST_BUFFER_IS_DISCONT(output[index].get()), index == 3);
    }
  }
}

TEST_F(StreamTest, EventsAndQueriesWaitForTheFramesBeforeThem) {
  ElementHarness element("frame-delay=3");
  element.feed(0, 2);
  EXPECT_THAT(element.output(), testing::IsEmpty());
  element.push_event(gst_event_new_gap(2 * kFrameTime, kFrameTime));
  EXPECT_THAT(numbers_of(element.output()), ElementsAre(0, 1));

  element.feed(3, 5);
  gst_pad_peer_query(element.harness()->srcpad, Owned<GstQuery>(gst_query_new_drain()).get());
  EXPECT_THAT(numbers_of(element.output()), ElementsAre(3, 4));

  element.feed(5, 9);
  element.push_event(gst_event_new_eos());
  EXPECT_THAT(numbers_of(element.output()), ElementsAre(5, 6, 7, 8));
}

TEST_F(StreamTest, AFailureToDrainAtTheEndIsAnError) {
  ElementHarness element("frame-delay=3");
  element.feed(0, 2);
  gst_pad_unlink(GST_PAD_PEER(element.harness()->sinkpad), element.harness()->sinkpad);
  gst_harness_push_event(element.harness(), gst_event_new_eos());
  EXPECT_THAT(element.error(), HasSubstr("gst-stream-error"));
}

TEST_F(StreamTest, TheLatencyIsThatOfTheFramesHeldBack) {
  for (const int delay : {0, 3}) {
    ElementHarness element("frame-delay=" + std::to_string(delay));
    gst_harness_set_upstream_latency(element.harness(), 7 * GST_MSECOND);
    EXPECT_EQ(gst_harness_query_latency(element.harness()), 7 * GST_MSECOND + delay * kFrameTime);
    EXPECT_EQ(element.message(GST_MESSAGE_LATENCY) != nullptr, delay != 0);
    element.feed(0, 5);
    EXPECT_EQ(element.output().size(), 5 - delay);

    element.change_to({.fields = "framerate=10/1"});
    EXPECT_EQ(gst_harness_query_latency(element.harness()), (7 + delay * 100) * GST_MSECOND);
    EXPECT_EQ(element.message(GST_MESSAGE_LATENCY) != nullptr, delay != 0);
  }
}

TEST_F(StreamTest, ALiveStreamOfNoKnownRateIsNotHeldBack) {
  ElementHarness element("frame-delay=3", {.fields = "framerate=0/1"});
  element.feed(0, 2);
  EXPECT_EQ(element.output().size(), 2);
  EXPECT_EQ(gst_harness_query_latency(element.harness()), 0);
}

TEST_F(StreamTest, DropsLateFramesAndSaysSo) {
  ElementHarness element(kMotion + "frame-delay=1");
  element.feed(0, 3);
  complain(element, 5);
  element.feed(3, 4);
  EXPECT_THAT(numbers_of(element.output()), ElementsAre(0, 1, 2));
  element.feed(4, 6);
  const Owned<GstBuffer> next = std::move(element.output().at(0));
  EXPECT_TRUE(GST_BUFFER_IS_DISCONT(next.get()));
  EXPECT_EQ(map_of(next), map_after({0, 1, 2, 5}));

  element.message(GST_MESSAGE_QOS);
  const Owned<GstMessage> second = element.message(GST_MESSAGE_QOS);
  ASSERT_TRUE(second);
  guint64 dropped = 0;
  gst_message_parse_qos_stats(second.get(), nullptr, nullptr, &dropped);
  EXPECT_EQ(dropped, 2);
}

TEST_F(StreamTest, DropsNothingWithoutQos) {
  ElementHarness element("qos=false");
  complain(element, 5);
  element.feed(0, 2);
  EXPECT_EQ(element.output().size(), 2);
}

TEST_F(StreamTest, FramesWithoutTimesFollowTheFrameRate) {
  const Footage footage{.fields = "framerate=10/1"};
  ElementHarness element("", footage);
  for (int number = 0; number < 3; ++number) {
    Owned<GstBuffer> buffer = footage.frame(number);
    GST_BUFFER_PTS(buffer.get()) = GST_CLOCK_TIME_NONE;
    ASSERT_EQ(element.push(std::move(buffer)), GST_FLOW_OK);
  }
  EXPECT_THAT(json_of(element.output().at(2)), HasSubstr(R"("time":0.2,)"));
}

}  // namespace
}  // namespace pulvinar::gst
