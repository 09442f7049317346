#include <prometheus/text_serializer.h>

#include <functional>
#include <limits>
#include <utility>

#include "core/version.h"
#include "serve/snapshot.h"

namespace pulvinar::serve {
namespace {

using prometheus::ClientMetric;
using prometheus::MetricFamily;
using prometheus::MetricType;
using stream::StageTime;
using stream::StreamState;
using stream::StreamStatus;
using Labels = std::vector<ClientMetric::Label>;

Labels labels_of(const StreamStatus& status) {
  return {{"stream", std::to_string(status.stream)}, {"name", status.name}};
}

Labels labels_of(const StageTime& time) {
  return {{"stage", time.stage}, {"device", time.device}};
}

/// The serialiser reads the member that suits the family's type.
ClientMetric sample(auto value, const Labels& labels = {}) {
  ClientMetric metric;
  metric.label = labels;
  metric.counter.value = metric.gauge.value = static_cast<double>(value);
  return metric;
}

std::vector<ClientMetric> sample_each(const auto& items, auto member) {
  std::vector<ClientMetric> samples;
  samples.reserve(items.size());
  for (const auto& item : items)
    samples.push_back(sample(std::invoke(member, item), labels_of(item)));
  return samples;
}

std::vector<ClientMetric> latencies(const std::vector<StreamStatus>& streams) {
  std::vector<ClientMetric> samples;
  for (const StreamStatus& status : streams) {
    if (!status.live) continue;
    auto& histogram = samples.emplace_back(sample(0, labels_of(status))).histogram;
    histogram.sample_count = status.latency.count();
    histogram.sample_sum = status.latency.total_seconds();
    for (int milliseconds = 1; milliseconds <= 8192; milliseconds *= 2) {
      const double bound = milliseconds / 1000.0;
      histogram.bucket.push_back({std::uint64_t(status.latency.count_up_to(bound)), bound});
    }
    histogram.bucket.push_back({histogram.sample_count, std::numeric_limits<double>::infinity()});
  }
  return samples;
}

}  // namespace

std::string metrics_text(const Snapshot& snapshot) {
  using enum MetricType;
  std::vector<MetricFamily> families;
  const auto add = [&](MetricType type, const std::string& name, const char* help,
                       std::vector<ClientMetric> samples) {
    families.push_back({"pulvinar_" + name, help, type, std::move(samples)});
  };
  const auto& [start_time, uptime, progress, streams, stages] = snapshot;

  add(Gauge, "build_info", "The program's version.",
      {sample(1, {{"version", std::string(version())}})});
  add(Gauge, "start_time_seconds", "When the run began, since 1970.", {sample(start_time)});
  add(Gauge, "inputs", "Inputs of the run.", {sample(progress.jobs)});
  add(Counter, "inputs_ended_total", "Inputs that have ended or failed.",
      {sample(progress.jobs_ended)});
  add(Counter, "frames_out_total", "Frames finished, of all inputs.",
      {sample(progress.frames_out)});

  add(Gauge, "stream_up", "1 while the stream is running.",
      sample_each(streams,
                  [](const StreamStatus& each) { return each.state == StreamState::running; }));
  add(Gauge, "stream_output_lost", "1 while its output to an address is reconnecting.",
      sample_each(streams, [](const StreamStatus& each) { return !each.output_error.empty(); }));
  add(Counter, "stream_frames_in_total", "Frames read.",
      sample_each(streams, &StreamStatus::frames_in));
  add(Counter, "stream_frames_out_total", "Frames finished.",
      sample_each(streams, &StreamStatus::frames_out));
  add(Counter, "stream_frames_dropped_total", "Frames left out to hold latency.",
      sample_each(streams, &StreamStatus::dropped));
  add(Counter, "stream_reconnects_total", "Times that a lost connection was restored.",
      sample_each(streams, &StreamStatus::reconnects));
  add(Counter, "stream_detector_inputs_total", "Windows and frames given to the detector.",
      sample_each(streams, &StreamStatus::detector_inputs));
  add(Histogram, "stream_latency_seconds", "Time from packet to record.", latencies(streams));

  add(Counter, "stage_seconds_total", "Time that a stage has spent on a device.",
      sample_each(stages, &StageTime::seconds));
  add(Counter, "stage_frames_total", "Frames that a stage has handled on a device.",
      sample_each(stages, &StageTime::frames));
  return prometheus::TextSerializer().Serialize(families);
}

}  // namespace pulvinar::serve
