#include <pulvinar/processor.h>

#include "gst/element_test.h"

namespace pulvinar::gst {
namespace {

using testing::HasSubstr;

class FormatsTest : public ElementTest {
 protected:
  /// Compares the element with the library, which gets the bare components as `plain`.
  static void expect_as_library(const Footage& footage, Frame plain) {
    SCOPED_TRACE(footage.format + ", padding " + std::to_string(footage.padding));
    ElementHarness element("", footage);
    Processor processor({{"devices", "cpu"}, {"size", "64"}});
    for (int number = 0; number < 2; ++number) {
      const Owned<GstBuffer> input = footage.frame(number);
      std::string pixels = footage.components(input.get());
      plain.size = footage.size;
      plain.planes = {pixels.data()};
      plain.time = number / 25.0;
      const Result result = processor.process(plain);
      processor.draw(result, plain, {.planes = {pixels.data()}});
      ASSERT_NE(pixels, footage.components(input.get()));

      element.feed(number, number + 1);
      const Owned<GstBuffer> output = std::move(element.output().at(0));
      const Map map = result.map();
      EXPECT_TRUE(map_of(output) ==
                  std::vector(map.values.get(), map.values.get() + map.size.area()));
      EXPECT_EQ(json_of(output), result.json());
      EXPECT_TRUE(footage.components(output.get()) == pixels);
      EXPECT_TRUE(footage.remainder(output.get()) == footage.remainder(input.get()));
    }
  }

  static void expect_refused(ElementHarness& element, Owned<GstBuffer> buffer) {
    EXPECT_EQ(element.push(std::move(buffer)), GST_FLOW_ERROR);
    EXPECT_THAT(element.error(), testing::AllOf(HasSubstr("gst-stream-error"),
                                                HasSubstr("does not hold the 96x64 I420 frame")));
  }
};

TEST_F(FormatsTest, EveryFormatAndStrideGivesTheLibrarysResult) {
  const ElementHarness any;
  const Owned<GstCaps> caps(gst_pad_get_pad_template_caps(GST_PAD_PEER(any.harness()->srcpad)));
  const GValue* formats = gst_structure_get_value(gst_caps_get_structure(caps.get(), 0), "format");
  ASSERT_GE(gst_value_list_get_size(formats), 18);
  for (unsigned index = 0; index < gst_value_list_get_size(formats); ++index) {
    const std::string name = g_value_get_string(gst_value_list_get_value(formats, index));
    if (name == "YUY2" || name == "P010_10LE") continue;
    const PixelFormat plain = name == "GRAY8"                       ? PixelFormat::gray8
                              : name == "Y444"                      ? PixelFormat::i444
                              : name.find('R') != std::string::npos ? PixelFormat::planar_rgb
                                                                    : PixelFormat::i420;
    for (const int padding : {0, 7})
      expect_as_library({name, {67, 45}, padding}, {.format = plain});
  }
}

TEST_F(FormatsTest, TakesPackedAndDeepFrames) {
  const auto through = [](const std::string& format, const std::string& element) {
    Launch pipeline(
        "videotestsrc pattern=ball num-buffers=2 ! video/x-raw,width=98,height=64,format=" +
        format + " ! " + element + " ! appsink name=sink sync=false");
    return std::move(pipeline.play().at(1));
  };
  const auto peak_of = [](const Owned<GstBuffer>& buffer) {
    double x = 0;
    gst_structure_get_double(record_of(buffer), "peak-x", &x);
    return x;
  };
  // The source's 10-bit grey is half a level off, which the gaze model would see as colour.
  const std::string classic = kElement + "model=classic";
  for (const std::string format : {"YUY2", "P010_10LE"}) {
    const std::string plain = bytes_of(through(format, "identity").get());
    const Owned<GstBuffer> drawn = through(format, classic);
    EXPECT_NEAR(peak_of(drawn), peak_of(through("I420", classic)), 0.5);
    EXPECT_FALSE(bytes_of(drawn.get()) == plain);
    EXPECT_TRUE(bytes_of(through(format, kElement + "opacity=0").get()) == plain);
  }
}

TEST_F(FormatsTest, FollowsColorimetryAndPixelAspect) {
  expect_as_library({.fields = "framerate=25/1,colorimetry=bt709,pixel-aspect-ratio=4/3"},
                    {.pixel_aspect = {4, 3}, .matrix = ColorMatrix::bt709, .full_range = false});
  expect_as_library({.fields = "framerate=25/1,colorimetry=1:4:0:0"},
                    {.matrix = ColorMatrix::bt601, .full_range = true});
}

TEST_F(FormatsTest, TakesAPlaneInEachMemory) {
  const Footage footage{.padding = 3};
  ElementHarness whole("", footage);
  whole.feed(0, 1);

  const Owned<GstBuffer> source = footage.frame(0);
  const GstVideoMeta* meta = gst_buffer_get_video_meta(source.get());
  Owned<GstBuffer> split(gst_buffer_copy(source.get()));
  gst_buffer_remove_all_memory(split.get());
  const std::array<gsize, 4> ends{0, meta->offset[1], meta->offset[2],
                                  gst_buffer_get_size(source.get())};
  for (int plane = 0; plane < 3; ++plane) {
    gst_buffer_append_memory(split.get(),
                             gst_memory_copy(gst_buffer_peek_memory(source.get(), 0), ends[plane],
                                             ends[plane + 1] - ends[plane]));
  }
  ElementHarness element("", footage);
  ASSERT_EQ(element.push(std::move(split)), GST_FLOW_OK);
  EXPECT_TRUE(bytes_of(element.output().at(0).get()) == bytes_of(whole.output().at(0).get()));
}

TEST_F(FormatsTest, TakesASinglePixel) {
  ElementHarness element("", {.size = {1, 1}});
  element.feed(0, 2);
  EXPECT_EQ(element.output().size(), 2);
}

TEST_F(FormatsTest, DrawsOnNobodyElsesPixels) {
  ElementHarness element;
  const Owned<GstBuffer> shared = Footage().frame(0);
  const std::string before = bytes_of(shared.get());
  ASSERT_EQ(element.push(Owned<GstBuffer>(gst_buffer_ref(shared.get()))), GST_FLOW_OK);
  EXPECT_TRUE(bytes_of(element.output().at(0).get()) != before);
  EXPECT_TRUE(bytes_of(shared.get()) == before);
  EXPECT_EQ(gst_buffer_get_n_meta(shared.get(), GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE), 0);
}

TEST_F(FormatsTest, MetadataOnlyPassesTheSameMemoryOn) {
  ElementHarness element("metadata-only=true");
  const Owned<GstBuffer> shared = Footage().frame(0);
  ASSERT_EQ(element.push(Owned<GstBuffer>(gst_buffer_ref(shared.get()))), GST_FLOW_OK);
  Owned<GstBuffer> unshared = Footage().frame(1);
  const GstBuffer* address = unshared.get();
  ASSERT_EQ(element.push(std::move(unshared)), GST_FLOW_OK);

  const Buffers output = element.output();
  EXPECT_EQ(gst_buffer_peek_memory(output.at(0).get(), 0), gst_buffer_peek_memory(shared.get(), 0));
  EXPECT_EQ(output.at(1).get(), address);
  EXPECT_TRUE(bytes_of(output[1].get()) == bytes_of(Footage().frame(1).get()));
  EXPECT_THAT(json_of(output[1]), HasSubstr(R"("frame":1,)"));
}

TEST_F(FormatsTest, ABufferThatLacksItsFrameIsAnErrorOnTheBus) {
  const Footage padded{.padding = 5};
  ElementHarness element("frame-delay=1");
  element.feed(0, 1);
  expect_refused(element, Owned<GstBuffer>(gst_buffer_new()));
  expect_refused(element, Footage{.size = {96, 62}}.frame(0));
  expect_refused(element, Footage{.size = {96, 62}, .padding = 64}.frame(0));
  expect_refused(element, Footage{.format = "Y444", .padding = 5}.frame(0));
  for (const int stride : {0, -53, 47, 60}) {
    Owned<GstBuffer> buffer = padded.frame(0);
    gst_buffer_get_video_meta(buffer.get())->stride[2] = stride;
    expect_refused(element, std::move(buffer));
  }

  element.feed(1, 3);
  EXPECT_THAT(numbers_of(element.output()), testing::ElementsAre(0, 1));
}

TEST_F(FormatsTest, RefusesOtherCaps) {
  for (const Footage& footage : {Footage{.format = "v210"}, Footage{.size = {16386, 2}}}) {
    ElementHarness element;
    EXPECT_FALSE(gst_pad_peer_query_accept_caps(element.harness()->srcpad, footage.caps().get()));
  }
}

}  // namespace
}  // namespace pulvinar::gst
