#include "gst/filter.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "gst/mapped_frame.h"
#include "gst/messages.h"
#include "gst/metas.h"

namespace pulvinar::gst {
namespace {

bool is_fed_live(GstPad* sink_pad) {
  const Owned<GstQuery> query(gst_query_new_latency());
  gboolean live = FALSE;
  if (gst_pad_peer_query(sink_pad, query.get())) {
    gst_query_parse_latency(query.get(), &live, nullptr, nullptr);
  }
  return live;
}

}  // namespace

Filter::Filter(GstBaseTransform* element, Properties& properties, const Options& options)
    : element_(element),
      properties_(properties),
      processor_(options),
      detects_(!options.get("detect").empty()),
      gpu_sharing_(GST_ELEMENT(element), processor_.devices()),
      wanted_delay_(properties.frame_delay()) {
  for (const std::string& device : processor_.devices()) {
    GST_INFO_OBJECT(element, "using %s", device.c_str());
  }
}

bool Filter::set_format(const GstCaps* caps) {
  format_ = VideoFormat::from_caps(caps);
  delay_ = format_ ? choose_delay() : 0;
  return format_.has_value();
}

int Filter::choose_delay() const {
  // A live pipeline needs a declared latency, which cannot be computed without a frame rate.
  const bool unknown = !GST_CLOCK_TIME_IS_VALID(format_->duration());
  return wanted_delay_ > 0 && unknown && is_fed_live(element_->sinkpad) ? 0 : wanted_delay_;
}

GstClockTime Filter::latency() const {
  const GstClockTime held = format_ ? format_->duration(delay_) : 0;
  return GST_CLOCK_TIME_IS_VALID(held) ? held : 0;
}

Stamp Filter::stamp_of(const GstBuffer* buffer) const {
  return {buffer, element_->segment, format_ ? format_->duration() : GST_CLOCK_TIME_NONE};
}

GstFlowReturn Filter::submit(Owned<GstBuffer> buffer, bool at_once) {
  const Stamp stamp = stamp_of(buffer.get());
  if (stamp.time >= 0.0) {
    gst_object_sync_values(GST_OBJECT(element_), std::llround(*stamp.time * GST_SECOND));
  }
  // Frames already queued are drawn with the options that they arrived under.
  const OptionValues changes = properties_.take_changes();
  const GstFlowReturn flow = at_once || !changes.empty() ? drain() : GST_FLOW_OK;
  for (const auto& [name, value] : changes) processor_.set(name, value);
  if (flow != GST_FLOW_OK) return flow;

  const Step step = timeline_.advance(stamp);
  if (!step.follows) processor_.reset();
  try {
    const MappedFrame mapped(format_.value(), buffer.get(),
                             GST_MAP_READ | gpu_sharing_.map_flag(buffer.get()));
    Frame frame = mapped.frame();
    frame.time = step.time;
    frame.dropped_before = step.dropped;
    processor_.push(frame);
  } catch (const BadBuffer&) {
    drain();  // Nothing is wrong with the frames before it.
    throw;
  }
  waiting_.push_back({std::move(buffer), properties_.delivery()});
  flush_ = at_once;
  return GST_FLOW_OK;
}

GstFlowReturn Filter::skip(const Stamp& stamp) {
  timeline_.skip(stamp);
  return drain();  // Otherwise they would wait for longer than the latency that was declared.
}

Owned<GstBuffer> Filter::take() {
  return std::ssize(waiting_) > (flush_ ? 0 : delay_) ? finish_oldest() : nullptr;
}

GstFlowReturn Filter::drain() {
  while (!waiting_.empty()) {
    const GstFlowReturn flow = gst_pad_push(element_->srcpad, finish_oldest().release());
    if (flow != GST_FLOW_OK) {
      flush();
      return flow;
    }
  }
  return GST_FLOW_OK;
}

void Filter::flush() noexcept {
  waiting_.clear();
  timeline_.restart();
  processor_.discard();
}

void Filter::label_upstream_regions(GstBuffer* buffer) {
  std::vector<UpstreamRegion> regions = upstream_region_metas(buffer);
  std::ranges::move(upstream_analytics_objects(buffer), std::back_inserter(regions));
  std::vector<Rect> boxes;
  std::ranges::transform(regions, std::back_inserter(boxes), &UpstreamRegion::box);
  const std::vector<Label> labels = [&] {
    const MappedFrame mapped(format_.value(), buffer, GST_MAP_READ | gpu_sharing_.map_flag(buffer));
    return processor_.recognize(mapped.frame(), boxes);
  }();
  for (std::size_t index = 0; index < labels.size(); ++index) {
    if (!labels[index].name.empty()) regions[index].attach(labels[index]);
  }
}

Owned<GstBuffer> Filter::finish_oldest() {
  auto [buffer, delivery] = std::move(waiting_.front());
  waiting_.pop_front();
  const Result result = processor_.pop().value();

  buffer.reset(gst_buffer_make_writable(buffer.release()));  // This copies no pixels.
  if (delivery.recognize_upstream) label_upstream_regions(buffer.get());
  if (!delivery.metadata_only) {
    const MappedFrame mapped(format_.value(), buffer.get(),
                             GST_MAP_READWRITE | gpu_sharing_.map_flag(buffer.get()));
    processor_.draw(result, mapped.frame(), mapped.canvas());
    GST_BUFFER_FLAG_UNSET(buffer.get(), GST_BUFFER_FLAG_GAP);
  }

  Owned<GstStructure> record =
      make_record(result, buffer.get(), element_->segment, delivery.attach_map);
  add_record_meta(buffer.get(), *record);
  add_region_metas(buffer.get(), result, detects_);
  analytics_.add_metas(buffer.get(), result, detects_);
  if (delivery.post_messages) {
    gst_element_post_message(GST_ELEMENT(element_),
                             gst_message_new_element(GST_OBJECT(element_), record.release()));
  }
  return std::move(buffer);
}

}  // namespace pulvinar::gst
