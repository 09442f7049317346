#include "cli/summary.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <optional>
#include <vector>

#include "cli/console.h"
#include "cli/json_report.h"
#include "cli/progress_bar.h"
#include "core/log.h"
#include "core/redact.h"
#include "core/text.h"
#include "media/locator.h"

namespace pulvinar::cli {
namespace {

using stream::Job;
using stream::Outcome;
using stream::StreamResult;

constexpr int kSummarySchema = 1;

/// Without the file:// that keeps a name from being read as a pattern.
std::string video_of(const Job& job) {
  return media::locate_output(job.video_output).text;
}

std::int64_t total(const stream::Report& report, std::int64_t StreamResult::*count) {
  std::int64_t sum = 0;
  for (const StreamResult& result : report.jobs) sum += result.*count;
  return sum;
}

std::string figures(const stream::Report& report) {
  const std::int64_t frames = total(report, &StreamResult::frames);
  const std::string time =
      report.seconds < 60 ? fmt::format("{:.1f} s", report.seconds) : clock_time(report.seconds);
  std::string text = fmt::format("{} in {}", counted(frames, "frame"), time);
  if (frames > 1 && report.seconds > 0) {
    const double rate = static_cast<double>(frames) / report.seconds;
    text += fmt::format(" ({:.{}f} frames/s)", rate, rate < 10 ? 1 : 0);
  }
  if (const auto dropped = total(report, &StreamResult::dropped)) {
    text += fmt::format(", {} dropped", dropped);
  }
  if (const auto reconnects = total(report, &StreamResult::reconnects)) {
    text += ", " + counted(reconnects, "reconnection");
  }
  if (report.latency.count() > 0) {
    text += fmt::format(", latency {:.1f} ms (99% within {:.1f} ms)",
                        1000 * report.latency.quantile(0.5), 1000 * report.latency.quantile(0.99));
  }
  return text;
}

void log_single(const Job& job, const stream::Report& report) {
  const StreamResult& result = report.jobs[0];
  if (result.outcome == Outcome::failed) return;
  if (result.frames == 0)
    return log::info("interrupted before the first frame; nothing is written");
  std::vector<std::string> places;
  for (const std::string& output :
       {video_of(job), job.meta_output, job.maps_output, job.events_output, job.path_output}) {
    if (!output.empty())
      places.push_back(output == "-" ? "standard output" : redact_address(output));
  }
  log::info("{}{}{}{}", result.outcome == Outcome::interrupted ? "interrupted after " : "",
            figures(report), places.empty() ? "" : "; wrote ", joined(places, ", "));
}

struct Bytes {
  std::uintmax_t before;
  std::uintmax_t after;
};

/// If a file has been made of a file.
std::optional<Bytes> bytes_of(const Job& job, const StreamResult& result) {
  std::error_code no_input;
  std::error_code no_output;
  const Bytes bytes{std::filesystem::file_size(job.input, no_input),
                    std::filesystem::file_size(video_of(job), no_output)};
  if (result.outcome != Outcome::done || no_input || no_output) return std::nullopt;
  return bytes;
}

void log_batch(const stream::Plan& plan, const stream::Report& report) {
  std::vector<std::string> parts;
  const auto add = [&](std::ptrdiff_t count, std::string_view what) {
    if (count > 0) parts.push_back(fmt::format("{} {}", count, what));
  };
  const auto with = [&](Outcome outcome) {
    return std::ranges::count(report.jobs, outcome, &StreamResult::outcome);
  };
  add(with(Outcome::done), "done");
  add(std::ssize(plan.skipped), "skipped");
  add(with(Outcome::failed), "failed");
  add(with(Outcome::interrupted), "interrupted");
  add(with(Outcome::not_started), "not started");
  add(std::ranges::count_if(
          report.jobs, [](const StreamResult& job) { return job.damaged > 0 || job.incomplete; }),
      "with damage");
  log::info("{}: {}{}", counted(std::ssize(plan.jobs) + std::ssize(plan.skipped), "input"),
            joined(parts, ", "), plan.jobs.empty() ? "" : "; " + figures(report));
}

std::string_view status_name(Outcome outcome) {
  switch (outcome) {
    case Outcome::done:
      return "done";
    case Outcome::interrupted:
      return "interrupted";
    case Outcome::failed:
      return "failed";
    default:
      return "not_started";
  }
}

struct InputSummary {
  const Job* job;
  std::string_view status;
  StreamResult result;
};

void write_input(JsonWriter& json, const InputSummary& input) {
  const auto& [job, status, result] = input;
  const auto text = [](const std::string& value) { return null_if_empty(redact_address(value)); };
  json.member("stream", job->stream).member("input", text(job->input));
  json.member("status", status).member("error", null_if_empty(redact(result.error)));
  json.member("output", text(video_of(*job)));
  json.member("output_error", null_if_empty(redact(result.output_error)));
  json.member("meta", text(job->meta_output)).member("maps", text(job->maps_output));
  json.member("events", text(job->events_output)).member("path", text(job->path_output));
  json.member("frames", result.frames).member("dropped", result.dropped);
  json.member("damaged", result.damaged).member("incomplete", result.incomplete);
  const std::optional<Bytes> bytes = bytes_of(*job, result);
  json.member_or_null("input_bytes", bytes.has_value(), bytes.value_or(Bytes{}).before);
  json.member_or_null("output_bytes", bytes.has_value(), bytes.value_or(Bytes{}).after);
  json.member("reconnects", result.reconnects).member("detector_inputs", result.detector_inputs);
}

JsonWriter& write_latency(JsonWriter& json, const stream::LatencyHistogram& latency) {
  if (latency.count() == 0) return json.value(nullptr);
  json.begin_object().member("median", latency.quantile(0.5)).member("p99", latency.quantile(0.99));
  return json.member("max", latency.longest_seconds()).end_object();
}

}  // namespace

void log_summary(const stream::Plan& plan, const stream::Report& report) {
  const bool batch = plan.jobs.size() != 1 || !plan.skipped.empty();
  for (std::size_t i = 0; i < plan.jobs.size(); ++i) {
    const std::string& name = plan.jobs[i].name;
    const StreamResult& result = report.jobs[i];
    if (result.outcome != Outcome::failed) continue;
    const bool named = !batch || result.error.find(name) != std::string::npos;
    log::error("{}{}", named ? "" : name + ": ", result.error);
  }
  batch ? log_batch(plan, report) : log_single(plan.jobs[0], report);
}

void log_bytes(const stream::Plan& plan, const stream::Report& report) {
  Bytes all{};
  for (std::size_t i = 0; i < plan.jobs.size(); ++i) {
    const std::optional<Bytes> bytes = bytes_of(plan.jobs[i], report.jobs[i]);
    if (!bytes) continue;
    all = {all.before + bytes->before, all.after + bytes->after};
    if (bytes->after <= bytes->before) continue;
    log::warning(
        "{} is larger than its input, with {} bytes against {}; keep the input, or raise --quality",
        video_of(plan.jobs[i]), bytes->after, bytes->before);
  }
  if (all.before == 0) return;
  log::info("{} bytes became {} ({:.0f}%)", all.before, all.after,
            100.0 * static_cast<double>(all.after) / static_cast<double>(all.before));
}

void print_json_summary(const stream::Plan& plan, const stream::Report& report) {
  std::vector<InputSummary> inputs;
  for (const Job& job : plan.skipped) inputs.push_back({&job, "skipped", {}});
  for (std::size_t i = 0; i < plan.jobs.size(); ++i) {
    inputs.push_back({&plan.jobs[i], status_name(report.jobs[i].outcome), report.jobs[i]});
  }
  std::ranges::sort(inputs, {}, [](const InputSummary& input) { return input.job->stream; });
  print(json_report(kSummarySchema, [&](JsonWriter& json) {
    json.member("frames", total(report, &StreamResult::frames)).member("seconds", report.seconds);
    write_latency(json.key("latency"), report.latency);
    json.key("inputs").objects(inputs,
                               [&](const InputSummary& input) { write_input(json, input); });
  }));
}

}  // namespace pulvinar::cli
