#include "stream/jobs/output_names.h"

#include <fmt/core.h>

#include <filesystem>

#include "core/error.h"
#include "core/redact.h"
#include "stream/jobs/names.h"
#include "stream/sinks/maps_writer.h"

namespace pulvinar::stream {
namespace {

namespace fs = std::filesystem;
using media::LocatorKind;

/// In these names, % is a character like the rest.
Output data_output(std::string_view flag, const std::string& target, bool templated) {
  media::Locator locator = media::locate_output(target);
  if (locator.kind == LocatorKind::url) {
    throw UsageError(fmt::format("{} cannot go to a URL{}; name a file, or - to pipe it on", flag,
                                 flag == "--events" ? " other than mqtt:// or mqtts://" : ""));
  }
  if (locator.kind != LocatorKind::pipe) locator = {LocatorKind::file, target};
  return {flag, locator, templated};
}

void check_not_folder(std::string_view flag, const std::string& target, std::string_view ending) {
  std::error_code ignored;
  if (target == "-" || media::locate_output(target).kind == LocatorKind::url) return;
  if (!target.ends_with('/') && !fs::is_directory(target, ignored)) return;
  throw UsageError(fmt::format("{} {} is a folder; name the files in it, as in '{}{}'", flag,
                               target, (fs::path(target) / "{name}").string(), ending));
}

void check_one_for_each(std::string_view flag, const std::string& target, std::string_view ending,
                        std::size_t inputs) {
  check_not_folder(flag, target, ending);
  if (inputs == 1 || target.empty() || target == "/dev/null" || is_template(target)) return;
  throw UsageError(
      fmt::format("{} inputs cannot share {} {}; put {{name}} in it, as in "
                  "'out/{{name}}{}'",
                  inputs, flag, redact_address(target), ending));
}

bool names_no_output(const options::Settings& settings) {
  return settings.output.empty() && settings.meta.empty() && settings.maps.empty() &&
         settings.events.empty() && settings.save_path.empty() && !settings.serve &&
         settings.default_output;
}

/// ffmpeg takes its output as the last word, and so do its users.
void check_last_is_input(const media::Locator& last) {
  std::error_code ignored;
  if (last.kind != LocatorKind::file || fs::exists(fs::symlink_status(last.text, ignored))) return;
  throw UsageError(
      fmt::format("there is no input {}; if it is the output, put -o before it", last.display()));
}

std::string_view result_name(const options::Settings& settings) {
  const options::Product product = settings.product;
  if (product == options::Product::staged) return settings.stages.back().kind;
  if (product == options::Product::view) return "saliency";
  return product == options::Product::reframed ? "reframed" : "encoded";
}

std::string default_video(const Input& input, const options::Settings& settings) {
  const LocatorKind kind = input.locator.kind;
  if (kind != LocatorKind::file && kind != LocatorKind::sequence) {
    throw UsageError(fmt::format("no output for {}; add -o FILE, --meta FILE or --serve PORT",
                                 input.locator.display()));
  }
  const bool still = kind == LocatorKind::file && media::is_image_name(input.locator.text);
  return fmt::format("{{name}}.{}.{}", result_name(settings), still ? "png" : "mp4");
}

/// Only the user's own pattern numbers images: a % in the input's name stays a character.
std::string picture_target(const std::string& pattern, std::string_view name, int stream) {
  const auto is_numbered = [](const std::string& target) {
    return media::locate_output(target).kind == LocatorKind::sequence;
  };
  if (!is_numbered(pattern)) {
    const std::string target = fill_template(pattern, name, stream);
    return is_numbered(target) ? "file://" + target : target;
  }
  std::string escaped;
  for (const char c : name) escaped.append(c == '%' ? 2 : 1, c);
  const fs::path path = pattern;  // A folder's name is never a pattern.
  return fs::path(fill_template(path.parent_path().string(), name, stream)) /
         fill_template(path.filename().string(), escaped, stream);
}

/// Whether it is one file for the lines of all the inputs.
bool is_shared(const std::string& target, std::size_t inputs) {
  return inputs > 1 && !target.empty() && !is_mqtt_address(target) && !is_template(target);
}

JobFiles job_files(const Input& input, int stream, const options::Settings& settings,
                   std::size_t inputs) {
  const std::string video =
      names_no_output(settings) ? default_video(input, settings) : settings.output;
  const auto fill = [&](const std::string& pattern) {
    return fill_template(pattern, input.name, stream);
  };
  const bool has_png_maps = holds_png_maps(settings.maps);
  const Job job{
      .input = input.locator.text,
      .name = input.locator.display(),
      .video_output = picture_target(video, input.name, stream),
      .meta_output = fill(settings.meta),
      .maps_output =
          has_png_maps ? picture_target(settings.maps, input.name, stream) : fill(settings.maps),
      .events_output = is_mqtt_address(settings.events) ? settings.events : fill(settings.events),
      .stream = stream,
      .path_output = fill(settings.save_path),
      .given_path = fill(settings.path)};

  std::vector<Output> outputs;
  if (!video.empty()) {
    outputs.push_back({"--output", media::locate_output(job.video_output), is_template(video)});
  }
  if (!settings.meta.empty() && !is_shared(settings.meta, inputs)) {
    outputs.push_back(data_output("--meta", job.meta_output, is_template(settings.meta)));
  }
  if (!job.events_file().empty() && !is_shared(settings.events, inputs)) {
    outputs.push_back(data_output("--events", job.events_output, is_template(settings.events)));
  }
  if (!settings.maps.empty()) {
    outputs.push_back(data_output("--maps", job.maps_output, is_template(settings.maps)));
    if (has_png_maps) outputs.back().locator = media::locate_output(job.maps_output);
  }
  if (!settings.save_path.empty()) {
    outputs.push_back(data_output("--save-path", job.path_output, is_template(settings.save_path)));
  }
  return {input, job, outputs};
}

}  // namespace

RunFiles assign_outputs(std::span<const Input> inputs, const options::Settings& settings,
                        int first_stream) {
  check_one_for_each("--output", settings.output, ".mp4", inputs.size());
  check_one_for_each("--maps", settings.maps, ".npy", inputs.size());
  check_one_for_each("--save-path", settings.save_path, ".toml", inputs.size());
  check_not_folder("--meta", settings.meta, ".jsonl");
  check_not_folder("--events", settings.events, ".jsonl");
  if (is_mqtt_address(settings.events)) parse_mqtt_address(settings.events);
  check_extension("--meta", settings.meta, {".jsonl", ".csv", ".json"});
  check_extension("--maps", settings.maps, {".npy", ".png"});
  check_extension("--events", is_mqtt_address(settings.events) ? "" : settings.events,
                  {".jsonl", ".json"});
  check_extension("--save-path", settings.save_path, {".toml"});
  check_extension("--trace", settings.trace, {".json"});
  if (settings.product == options::Product::encoded && settings.output.empty() &&
      !names_no_output(settings)) {
    throw UsageError("there is no video to encode to; add -o FILE");
  }
  if (settings.preview && settings.output.empty() && !names_no_output(settings)) {
    throw UsageError("--preview has no video to go to; add -o FILE");
  }
  if (settings.trace == "-") throw UsageError("--trace cannot go to standard output; name a file");
  if (inputs.size() > 1 && names_no_output(settings)) check_last_is_input(inputs.back().locator);

  RunFiles run;
  for (const Input& input : inputs) {
    const int stream = first_stream + static_cast<int>(run.each.size());
    run.each.push_back(job_files(input, stream, settings, inputs.size()));
  }
  if (is_shared(settings.events, inputs.size())) {
    run.shared.push_back(data_output("--events", run.each[0].job.events_output, false));
  }
  if (is_shared(settings.meta, inputs.size())) {
    run.shared.push_back(data_output("--meta", run.each[0].job.meta_output, false));
  }
  if (!settings.trace.empty()) {
    run.shared.push_back(data_output("--trace", settings.trace, false));
  }
  return run;
}

}  // namespace pulvinar::stream
