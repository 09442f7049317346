#include "gst/element.h"

#include <gst/base/gstbasetransform.h>

#include <atomic>
#include <optional>
#include <string>
#include <utility>

#include "gst/filter.h"
#include "gst/messages.h"
#include "gst/queries.h"

namespace pulvinar::gst {
namespace {

struct State {
  Properties properties;
  std::optional<Filter> filter;  ///< There for as long as the sink pad is active.
  std::atomic<GstClockTime> latency = 0;
  std::atomic<bool> is_started = false;
};

struct Element {
  GstBaseTransform base;
  State* state;
};

GstBaseTransformClass* base_class = nullptr;

State& state_of(void* element) {
  return *static_cast<Element*>(element)->state;
}

/// Calls the filter. If that fails, the error is posted on the bus, and queued frames are dropped.
template <class Work>
GstFlowReturn with_filter(GstBaseTransform* element, const Work& work) noexcept {
  std::optional<Filter>& filter = state_of(element).filter;
  if (!filter) return GST_FLOW_FLUSHING;
  GstFlowReturn flow = GST_FLOW_ERROR;
  if (!guarded(GST_ELEMENT(element), [&] { flow = work(*filter); })) filter->flush();
  return flow;
}

void set_property(GObject* element, unsigned id, const GValue* value, GParamSpec* spec) noexcept {
  guarded(GST_ELEMENT(element), [&] {
    State& state = state_of(element);
    state.properties.set(id, value, spec);
    if (!state.is_started || (spec->flags & GST_PARAM_MUTABLE_PLAYING) != 0) return;
    post_warning(GST_ELEMENT(element),
                 std::string(spec->name) +
                     " cannot change while playing; it takes effect after the READY state");
  });
}

void get_property(GObject* element, unsigned id, GValue* value, GParamSpec* spec) noexcept {
  guarded(GST_ELEMENT(element), [&] { state_of(element).properties.get(id, value, spec); });
}

gboolean start(GstBaseTransform* element) noexcept {
  State& state = state_of(element);
  return state.is_started = guarded(GST_ELEMENT(element), [&] {
           state.filter.emplace(element, state.properties, state.properties.resolve());
         });
}

gboolean stop(GstBaseTransform* element) noexcept {
  state_of(element).filter.reset();
  state_of(element).latency = 0;
  state_of(element).is_started = false;
  return TRUE;
}

gboolean set_caps(GstBaseTransform* element, GstCaps* caps, GstCaps* /*the same*/) noexcept {
  return GST_FLOW_OK == with_filter(element, [&](Filter& filter) {
           if (!filter.set_format(caps)) return GST_FLOW_NOT_NEGOTIATED;
           if (state_of(element).latency.exchange(filter.latency()) != filter.latency()) {
             gst_element_post_message(GST_ELEMENT(element),
                                      gst_message_new_latency(GST_OBJECT(element)));
           }
           return GST_FLOW_OK;
         });
}

GstFlowReturn submit_input(GstBaseTransform* element, gboolean discont, GstBuffer* input) noexcept {
  Owned<GstBuffer> buffer(input);
  return with_filter(element, [&](Filter& filter) {
    const Stamp stamp = filter.stamp_of(input);
    // The base class negotiates, and drops what QoS says is late.
    const GstFlowReturn flow = base_class->submit_input_buffer(element, discont, buffer.release());
    if (flow == GST_BASE_TRANSFORM_FLOW_DROPPED) return filter.skip(stamp);
    if (flow != GST_FLOW_OK) return flow;
    // It also marks the next output DISCONT, so that has to be this very frame.
    return filter.submit(Owned<GstBuffer>(std::exchange(element->queued_buf, nullptr)), discont);
  });
}

GstFlowReturn generate_output(GstBaseTransform* element, GstBuffer** output) noexcept {
  return with_filter(element, [&](Filter& filter) {
    *output = filter.take().release();
    return GST_FLOW_OK;
  });
}

gboolean sink_event(GstBaseTransform* element, GstEvent* event) noexcept {
  const GstEventType type = GST_EVENT_TYPE(event);
  if (GST_EVENT_IS_SERIALIZED(event)) {  // It must not overtake frames.
    with_filter(element, [&](Filter& filter) {
      const GstFlowReturn flow = type == GST_EVENT_FLUSH_STOP ? GST_FLOW_OK : filter.drain();
      if (type == GST_EVENT_FLUSH_STOP || type == GST_EVENT_STREAM_START) filter.flush();
      // After the last frame, there is no call left to return a failure from.
      if (type == GST_EVENT_EOS && (flow == GST_FLOW_NOT_LINKED || flow < GST_FLOW_EOS)) {
        GST_ELEMENT_FLOW_ERROR(element, flow);
      }
      return flow;
    });
  }
  return base_class->sink_event(element, event);
}

gboolean answer_query(GstBaseTransform* element, GstPadDirection side, GstQuery* query) noexcept {
  if (side == GST_PAD_SINK && GST_QUERY_IS_SERIALIZED(query)) {
    with_filter(element, [](Filter& filter) { return filter.drain(); });
  }
  if (asks_for_cuda_context(query)) {
    try {
      if (answer_with_cuda_context(query, state_of(element).properties.resolve())) return TRUE;
    } catch (const std::exception& error) {  // Starting reports it.
      GST_DEBUG_OBJECT(element, "no CUDA context to offer: %s", error.what());
    }
  }
  if (!base_class->query(element, side, query)) return FALSE;
  if (side == GST_PAD_SRC && GST_QUERY_TYPE(query) == GST_QUERY_LATENCY) {
    add_latency(query, state_of(element).latency);
  }
  return TRUE;
}

gboolean propose_allocation(GstBaseTransform* element, GstQuery* decided,
                            GstQuery* query) noexcept {
  const bool answered = base_class->propose_allocation(element, decided, query);
  const std::optional<Filter>& filter = state_of(element).filter;
  const int held = filter ? filter->delay() : 0;
  amend_allocation(query, held);
  return answered || held > 0;
}

void init_element(GTypeInstance* instance, void* /*type*/) noexcept {
  auto* element = reinterpret_cast<Element*>(instance);
  element->state = new State;  // NOLINT(bugprone-unhandled-exception-at-new): GLib aborts too.
  gst_base_transform_set_passthrough(&element->base, FALSE);
  gst_base_transform_set_in_place(&element->base, TRUE);
  gst_base_transform_set_qos_enabled(&element->base, TRUE);
}

void finalize_element(GObject* element) noexcept {
  delete &state_of(element);
  G_OBJECT_CLASS(base_class)->finalize(element);
}

void init_class(void* type, void* /*data*/) noexcept {
  base_class = static_cast<GstBaseTransformClass*>(g_type_class_peek_parent(type));

  GObjectClass* object = G_OBJECT_CLASS(type);
  object->set_property = set_property;
  object->get_property = get_property;
  object->finalize = finalize_element;
  Properties::install(object);

  GstElementClass* element = GST_ELEMENT_CLASS(type);
  gst_element_class_set_static_metadata(
      element, "Visual saliency", "Filter/Analyzer/Effect/Video",
      "Finds where people are likely to look, draws it, and attaches it as regions of interest",
      "The Pulvinar project");
  const Owned<GstCaps> caps = supported_caps();
  GST_MINI_OBJECT_FLAG_SET(caps.get(), GST_MINI_OBJECT_FLAG_MAY_BE_LEAKED);
  gst_element_class_add_pad_template(
      element, gst_pad_template_new("sink", GST_PAD_SINK, GST_PAD_ALWAYS, caps.get()));
  gst_element_class_add_pad_template(
      element, gst_pad_template_new("src", GST_PAD_SRC, GST_PAD_ALWAYS, caps.get()));

  GstBaseTransformClass* transform = GST_BASE_TRANSFORM_CLASS(type);
  transform->start = start;
  transform->stop = stop;
  transform->set_caps = set_caps;
  transform->submit_input_buffer = submit_input;
  transform->generate_output = generate_output;
  transform->sink_event = sink_event;
  transform->query = answer_query;
  transform->propose_allocation = propose_allocation;
}

}  // namespace

GType element_type() {
  static const GType type = g_type_register_static_simple(
      GST_TYPE_BASE_TRANSFORM, "GstPulvinarSaliency", sizeof(GstBaseTransformClass), init_class,
      sizeof(Element), init_element, GTypeFlags{});
  return type;
}

}  // namespace pulvinar::gst
