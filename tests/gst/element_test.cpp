#include "gst/element_test.h"

#include <gst/app/gstappsink.h>

#include <cstring>
#include <stdexcept>

#include "support/scratch_folder.h"

namespace pulvinar::gst {
namespace {

constexpr GstClockTime kTimeout = 120 * GST_SECOND;

/// Tasks are left out: one may be freed on its own thread, just after its pad has stopped.
constexpr const char* kLeakTracer =
    "leaks(filters=\"GstElement,GstPad,GstBus,GstBufferPool,GstAllocator,GstBuffer,GstMemory,"
    "GstCaps,GstEvent,GstQuery,GstMessage,GstContext,GstSample\")";

}  // namespace

void ElementTest::SetUpTestSuite() {
  if (gst_is_initialized()) return;
  const test::ScratchFolder folder;
  g_setenv("GST_REGISTRY_1_0", (folder / "registry").c_str(), TRUE);
  g_setenv("GST_PLUGIN_SYSTEM_PATH_1_0", PULVINAR_TEST_PLUGINS, TRUE);
  g_setenv("GST_PLUGIN_PATH_1_0", "", TRUE);
  g_setenv("GST_TRACERS", kLeakTracer, TRUE);
  gst_registry_fork_set_enabled(FALSE);  // The scanner cannot load a plugin with sanitizers.
  g_log_set_always_fatal(static_cast<GLogLevelFlags>(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING));
  gst_init(nullptr, nullptr);
}

std::vector<std::string> ElementTest::collect_leaks() {
  GList* tracers = gst_tracing_get_active_tracers();
  if (tracers == nullptr) throw std::runtime_error("the leak tracer is not running");
  GstStructure* answer = nullptr;
  g_signal_emit_by_name(tracers->data, "get-live-objects", &answer);
  g_list_free_full(tracers, gst_object_unref);

  const Owned<GstStructure> owner(answer);
  const GValue* list = gst_structure_get_value(answer, "live-objects-list");
  std::vector<std::string> types;
  for (unsigned index = 0; index < gst_value_list_get_size(list); ++index) {
    const GstStructure* entry = gst_value_get_structure(gst_value_list_get_value(list, index));
    types.emplace_back(G_VALUE_TYPE_NAME(gst_structure_get_value(entry, "object")));
  }
  return types;
}

Launch::Launch(const std::string& description) {
  GError* error = nullptr;
  GstElement* element = gst_parse_launch(description.c_str(), &error);
  if (error != nullptr) throw std::runtime_error(error->message);
  element_.reset(GST_ELEMENT(gst_object_ref_sink(element)));
  bus_.reset(GST_IS_PIPELINE(element) ? gst_element_get_bus(element) : gst_bus_new());
  if (!GST_IS_PIPELINE(element)) gst_element_set_bus(element, bus_.get());
}

Launch::~Launch() {
  gst_element_set_state(get(), GST_STATE_NULL);
  gst_bus_set_flushing(bus_.get(), TRUE);
  // The thread that finished a pipeline's state change may not have let go of it yet.
  for (int waits = 0; GST_OBJECT_REFCOUNT_VALUE(get()) > 1 && waits < 30'000; ++waits) {
    g_usleep(1000);
  }
}

GstElement* Launch::child(const char* name) const {
  GstElement* found = gst_bin_get_by_name(GST_BIN(get()), name);
  const Owned<GstElement> spare_reference(found);  // The bin keeps its own.
  return found;
}

Owned<GstMessage> Launch::message(int types) {
  return Owned<GstMessage>(gst_bus_pop_filtered(bus_.get(), static_cast<GstMessageType>(types)));
}

std::string Launch::error() {
  const Owned<GstMessage> found = message(GST_MESSAGE_ERROR);
  if (!found) return "";
  g_autoptr(GError) error = nullptr;
  gst_message_parse_error(found.get(), &error, nullptr);
  return std::string(g_quark_to_string(error->domain)) + " " + std::to_string(error->code) + ": " +
         error->message;
}

void Launch::reach(GstState state) {
  gst_element_set_state(get(), state);
  if (gst_element_get_state(get(), nullptr, nullptr, kTimeout) != GST_STATE_CHANGE_SUCCESS) {
    throw std::runtime_error("the state was not reached: " + error());
  }
}

Buffers Launch::play(const char* sink) {
  reach(GST_STATE_PLAYING);
  GstAppSink* tap = GST_APP_SINK(child(sink));
  Buffers buffers;
  while (const Owned<GstSample> sample{gst_app_sink_try_pull_sample(tap, kTimeout)}) {
    buffers.emplace_back(gst_buffer_ref(gst_sample_get_buffer(sample.get())));
  }
  if (!gst_app_sink_is_eos(tap)) throw std::runtime_error("the stream did not end: " + error());
  return buffers;
}

ElementHarness::ElementHarness(const std::string& properties, const Footage& footage)
    : Launch(kElement + properties), harness_(gst_harness_new_with_element(get(), "sink", "src")) {
  gst_harness_set_src_caps(harness_, footage.caps().release());
  footage_ = footage;
}

void ElementHarness::change_to(const Footage& footage) {
  push_event(gst_event_new_caps(footage.caps().get()));
  footage_ = footage;
}

GstFlowReturn ElementHarness::push(Owned<GstBuffer> buffer) {
  return gst_harness_push(harness_, buffer.release());
}

void ElementHarness::push_event(GstEvent* event) {
  EXPECT_TRUE(gst_harness_push_event(harness_, event));
}

void ElementHarness::feed(int first, int end) {
  for (int number = first; number < end; ++number) {
    ASSERT_EQ(push(footage_.frame(number)), GST_FLOW_OK) << error();
  }
}

Buffers ElementHarness::output() {
  Buffers buffers;
  while (GstBuffer* buffer = gst_harness_try_pull(harness_)) buffers.emplace_back(buffer);
  return buffers;
}

const GstStructure* record_of(const Owned<GstBuffer>& buffer) {
  GstCustomMeta* meta = gst_buffer_get_custom_meta(buffer.get(), "PulvinarSaliencyMeta");
  if (meta == nullptr) throw std::runtime_error("a buffer has no record");
  return gst_custom_meta_get_structure(meta);
}

std::string json_of(const Owned<GstBuffer>& buffer) {
  return gst_structure_get_string(record_of(buffer), "json");
}

std::vector<float> map_of(const Owned<GstBuffer>& buffer) {
  const std::string bytes =
      bytes_of(gst_value_get_buffer(gst_structure_get_value(record_of(buffer), "map")));
  std::vector<float> map(bytes.size() / sizeof(float));
  std::memcpy(map.data(), bytes.data(), bytes.size());
  return map;
}

std::vector<int> numbers_of(const Buffers& buffers) {
  std::vector<int> numbers;
  for (const auto& buffer : buffers) numbers.push_back(GST_BUFFER_PTS(buffer.get()) / kFrameTime);
  return numbers;
}

std::string bytes_of(GstBuffer* buffer) {
  std::string bytes(gst_buffer_get_size(buffer), '\0');
  gst_buffer_extract(buffer, 0, bytes.data(), bytes.size());
  return bytes;
}

}  // namespace pulvinar::gst
