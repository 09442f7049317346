#include <pulvinar/library.h>

#include "gst/element_test.h"

namespace pulvinar::gst {
namespace {

using CudaTest = ElementTest;

TEST_F(CudaTest, OffersNoContextWithoutAGpu) {
  const ElementHarness element;
  const Owned<GstQuery> query(gst_query_new_context("gst.cuda.context"));
  gst_pad_peer_query(element.harness()->srcpad, query.get());
  GstContext* context = nullptr;
  gst_query_parse_context(query.get(), &context);
  EXPECT_EQ(context, nullptr);
}

TEST_F(CudaTest, FramesStayOnTheGpu) {
  if (usable_devices().front() != "cuda:0") GTEST_SKIP() << "there is no GPU";
  const Owned<GstPlugin> nvcodec(
      gst_plugin_load_file(PULVINAR_SYSTEM_PLUGINS "/libgstnvcodec.so", nullptr));
  if (!Owned<GstElementFactory>(gst_element_factory_find("cudaupload"))) {
    GTEST_SKIP() << "GStreamer has no CUDA elements";
  }

  for (const std::string format : {"NV12", "I420", "RGBA"}) {
    const std::string caps = "video/x-raw,width=160,height=120,format=" + format;
    const std::string source = "videotestsrc pattern=ball num-buffers=8 ! " + caps + " ! ";
    const std::string element = kElement + "devices=cuda:0 frame-delay=2 name=it ! ";
    const std::string sink = "appsink name=sink sync=false";
    Launch by_host(source + element + sink);
    Launch on_gpu(source + "cudaupload ! video/x-raw(memory:CUDAMemory) ! " + element +
                  "cudadownload ! " + caps + " ! " + sink);

    // Whatever the host writes to CUDA memory leaves this flag, until the GPU next needs it.
    const auto check = [](GstPad*, GstPadProbeInfo* info, void*) {
      constexpr unsigned kNeedsUpload = GST_MEMORY_FLAG_LAST << 1;
      GstMemory* memory = gst_buffer_peek_memory(GST_PAD_PROBE_INFO_BUFFER(info), 0);
      EXPECT_TRUE(gst_memory_is_type(memory, "gst.cuda.memory"));
      EXPECT_FALSE(GST_MEMORY_FLAG_IS_SET(memory, kNeedsUpload));
      return GST_PAD_PROBE_OK;
    };
    const Owned<GstPad> pad(gst_element_get_static_pad(on_gpu.child("it"), "src"));
    gst_pad_add_probe(pad.get(), GST_PAD_PROBE_TYPE_BUFFER, check, nullptr, nullptr);

    const Buffers got = on_gpu.play();
    const Buffers wanted = by_host.play();
    ASSERT_EQ(got.size(), 8);
    EXPECT_FALSE(on_gpu.message(GST_MESSAGE_WARNING));
    const Footage layout{format, {160, 120}};
    for (std::size_t index = 0; index < got.size(); ++index) {
      EXPECT_THAT(map_of(got[index]),
                  testing::Pointwise(testing::FloatNear(1e-3F), map_of(wanted.at(index))));
      const std::string drawn = layout.components(got[index].get());
      const std::string expected = layout.components(wanted[index].get());
      EXPECT_TRUE(std::ranges::equal(drawn, expected, [](unsigned char a, unsigned char b) {
        return std::abs(a - b) <= 2;
      })) << format;
    }
  }
}

}  // namespace
}  // namespace pulvinar::gst
