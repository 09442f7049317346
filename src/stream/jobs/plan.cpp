#include "stream/jobs/plan.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <filesystem>

#include "core/atomic_file.h"
#include "core/error.h"
#include "core/log.h"
#include "core/text.h"
#include "options/path_file.h"
#include "options/values.h"
#include "stream/jobs/clashes.h"
#include "stream/jobs/file_identity.h"
#include "stream/jobs/unfinished.h"
#include "stream/sinks/encoder_options.h"

namespace pulvinar::stream {
namespace {

namespace fs = std::filesystem;

RunFiles find_files(const options::Settings& settings) {
  RunFiles run = assign_outputs(expand_inputs(settings.inputs, settings.recursive), settings);
  // With --overwrite, what looks like a result might be an original that is about to be lost.
  if (settings.overwrite) return run;
  const std::vector<Input> inputs = without_earlier_results(run);
  if (inputs.empty() || inputs.size() == run.each.size()) return run;
  log::info("leaving out {} of an earlier run",
            counted(std::ssize(run.each) - std::ssize(inputs), "result"));
  return assign_outputs(inputs, settings);
}

bool is_done(FileSurvey& disk, const JobFiles& files, const options::Settings& settings) {
  const auto is_missing = [&](const Output& output) {
    return disk.existing_files(output.locator).empty();
  };
  if (files.outputs.empty() || std::ranges::any_of(files.outputs, is_missing)) return false;
  const auto origin = origin_of(files.job.input, files.job.given_path, settings);
  return std::ranges::all_of(files.outputs, [&](const Output& output) {
    return state_of(output.locator, origin) == OutputState::finished;
  });
}

/// Returns whether a file will be replaced. Throws if one may not be. `job` is null for an output
/// of the whole run.
bool check_existing(FileSurvey& disk, const Output& output, const options::Settings& settings,
                    bool resumable, const Job* job = nullptr) {
  const std::vector<std::string> files = disk.existing_files(output.locator);
  if (files.empty()) return false;
  if (settings.overwrite) return true;
  if (settings.skip_existing && job != nullptr) {
    switch (state_of(output.locator, origin_of(job->input, job->given_path, settings))) {
      case OutputState::foreign:
        throw Error(
            fmt::format("{} was made of another file than {}; choose another name, or pass "
                        "--overwrite as well",
                        files.front(), job->name));
      case OutputState::outdated:
        log::warning("{} is made again, since it is of an excerpt or of another version of {}",
                     files.front(), job->name);
        return true;
      case OutputState::cut_short:
        return true;
      case OutputState::finished:
        break;
    }
  }
  if (!resumable) throw_write_error(files.front(), EEXIST);
  throw Error(fmt::format(
      settings.skip_existing
          ? fmt::runtime("{} already exists, but not every output of its input does; pass "
                         "--overwrite as well, to make them all again")
          : fmt::runtime("{} already exists; pass --skip-existing to leave its input out, or "
                         "--overwrite to replace it"),
      files.front()));
}

void prepare_folder(const Output& output) {
  const media::LocatorKind kind = output.locator.kind;
  if (kind != media::LocatorKind::file && kind != media::LocatorKind::sequence) return;
  const fs::path path = output.locator.text;
  std::error_code problem;
  if (fs::exists(path, problem)) return;
  const fs::path folder = path.parent_path() / ".";
  if (output.templated && path.has_parent_path()) {
    fs::create_directories(path.parent_path(), problem);
  }
  if (problem) throw_write_error(path.string(), problem.value());
  if (access(folder.c_str(), W_OK) != 0) throw_write_error(path.string(), errno);
}

/// Writing it again would lose the records of the inputs that are skipped.
void check_shared_metadata(const std::vector<Output>& shared) {
  for (const Output& output : shared) {
    if (output.flag == "--trace" || FileSurvey().existing_files(output.locator).empty()) continue;
    throw UsageError(
        fmt::format("--skip-existing cannot add to {}, which all inputs share; name a new file, or "
                    "put {{name}} in {}",
                    output.locator.text, output.flag));
  }
}

/// Among videos and images, options may suit only some. The others then fail one by one.
void check_encoder(const RunFiles& run, const options::Settings& settings) {
  for (const JobFiles& files : run.each) {
    if (files.job.video_output.empty()) return;
    try {
      return media::check_encoder_options(files.job.video_output, encoder_options(settings));
    } catch (const UsageError&) {
      if (&files == &run.each.back()) throw;
    }
  }
}

void warn_of_size_meant_for_output(const options::Settings& settings) {
  constexpr int kSmallestUsualVideo = 720;
  constexpr double kRounding = 0.02;
  const bool only_records = settings.output.empty() && !settings.meta.empty();
  if (settings.shows_view() || settings.output_size || only_records || !settings.maps.empty())
    return;
  bool is_meant = false;
  if (const auto* size = std::get_if<Size>(&settings.size)) {
    const double shape = settings.crop_aspect().value() * size->height / size->width;
    is_meant = std::max(size->width, size->height) >= kSmallestUsualVideo ||
               (settings.product == options::Product::reframed && std::abs(shape - 1) < kRounding);
  } else if (const auto* side = std::get_if<models::LongerSide>(&settings.size)) {
    is_meant = side->pixels >= kSmallestUsualVideo;
  }
  if (!is_meant) return;
  log::warning("--size {} is the size of the analysis; for that of the video, use --output-size",
               options::format_size(settings.size));
}

Plan plan_jobs(const RunFiles& run, const options::Settings& settings) {
  check_clashes(run);
  check_encoder(run, settings);
  if (settings.skip_existing) check_shared_metadata(run.shared);

  FileSurvey disk;
  Plan plan{{}, {}, settings.overwrite};
  std::vector<const Output*> wanted;
  for (const Output& output : run.shared) {
    plan.overwrite |= check_existing(disk, output, settings, false);
    wanted.push_back(&output);
  }
  for (const JobFiles& files : run.each) {
    if (settings.skip_existing && is_done(disk, files, settings)) {
      plan.skipped.push_back(files.job);
      continue;
    }
    plan.jobs.push_back(files.job);
    // A mistake in it then stops a batch before any work.
    if (!files.job.given_path.empty()) options::read_path_file(files.job.given_path);
    for (const Output& output : files.outputs) {
      plan.overwrite |= check_existing(disk, output, settings,
                                       settings.skip_existing || run.each.size() > 1, &files.job);
      wanted.push_back(&output);
    }
  }
  for (const Output* output : wanted) prepare_folder(*output);
  return plan;
}

}  // namespace

Plan make_plan(const options::Settings& settings) {
  warn_of_size_meant_for_output(settings);
  return plan_jobs(find_files(settings), settings);
}

Plan plan_one(const options::Settings& settings, int stream) {
  std::error_code ignored;
  if (fs::is_directory(settings.inputs.at(0), ignored)) {
    throw UsageError(fmt::format("{} is a folder; add its files one by one", settings.inputs[0]));
  }
  return plan_jobs(assign_outputs(expand_inputs(settings.inputs), settings, stream), settings);
}

Plan survey(const options::Settings& settings) {
  const RunFiles run = find_files(settings);
  check_clashes(run);
  FileSurvey disk;
  Plan plan;
  for (const JobFiles& files : run.each)
    (is_done(disk, files, settings) ? plan.skipped : plan.jobs).push_back(files.job);
  return plan;
}

}  // namespace pulvinar::stream
