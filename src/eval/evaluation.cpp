#include "eval/evaluation.h"

#include <fmt/core.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_for_each.h>

#include <cmath>
#include <optional>
#include <utility>

#include "core/error.h"
#include "core/log.h"
#include "core/text.h"
#include "eval/grid.h"
#include "eval/predictions.h"
#include "media/reader.h"
#include "stream/jobs/run.h"

namespace pulvinar::eval {
namespace {

namespace fs = std::filesystem;

/// A clip that is ready to be run.
struct PreparedClip {
  Clip clip;
  std::string_view authority;
  ClipResult& result;
  std::string video;  ///< Empty if its maps are given.
  ClipScorer scorer;
};

void fail(ClipResult& result, std::string error) {
  log::error("{}: {}", result.name, error);
  result.status = ClipStatus::failed;
  result.error = std::move(error);
}

void warn(ClipResult& result, std::string warning) {
  log::warning("{}: {}", result.name, warning);
  result.warnings.push_back(std::move(warning));
}

/// A scaled copy of what the viewers saw will do, but not a cropped or a turned one.
void check_size(const PreparedClip& prepared, const media::VideoInfo& video) {
  const Size size = video.format.size;
  const Size seen = prepared.clip.size;
  if (size == seen) return;
  const std::string sizes = fmt::format("the video is {}x{}, but {} says {}x{}", size.width,
                                        size.height, prepared.authority, seen.width, seen.height);
  const double stretch = Ratio{size.width, size.height}.value() * video.pixel_aspect.value() /
                         Ratio{seen.width, seen.height}.value();
  if (std::abs(stretch - 1) > 0.01) {
    throw Error(fmt::format("{}; correct {}, or the video", sizes, prepared.authority));
  }
  warn(prepared.result, sizes + "; fixations are taken to be in pixels of the latter");
}

void check_rate(const PreparedClip& prepared, const media::VideoInfo& video) {
  const Clip& clip = prepared.clip;
  const double rate = video.frame_rate.value();
  const double drift_in_frames = clip.frames * std::abs(rate / clip.rate - 1);
  if (video.still || clip.is_timed_by_frames || drift_in_frames < 0.5) return;
  warn(prepared.result, fmt::format("the video has {:.6g} frames/s, but {} says {:.6g}; fixations "
                                    "are timed by the latter",
                                    rate, prepared.authority, clip.rate));
}

void check_video(const PreparedClip& prepared, const std::stop_token& stop) {
  media::ReaderOptions options;
  options.threads = 1;
  options.stop = stop;
  const media::Reader reader(prepared.video, options);
  check_size(prepared, reader.info());
  check_rate(prepared, reader.info());
}

void warn_if_suspect(ClipResult& result, int samples, std::int64_t damaged) {
  if (10 * result.fixations_outside > result.fixations) {
    warn(result, fmt::format("{} of {} are outside the picture, and are left out",
                             result.fixations_outside, counted(result.fixations, "fixation")));
  }
  if (2 * result.scored_frames < samples) {
    warn(result, fmt::format("only {} of {} sampled frames have a fixation; check that times are "
                             "milliseconds from the clip's start",
                             result.scored_frames, samples));
  }
  // One is usual: nothing moves in the first frame.
  if (result.constant_maps > 1 || result.constant_maps == result.scored_frames) {
    warn(result, fmt::format("the map is constant in {} of {}, which count as chance",
                             result.constant_maps, counted(result.scored_frames, "scored frame")));
  }
  // The run has logged this one.
  if (damaged > 0) result.warnings.emplace_back("parts of the video could not be decoded in full");
}

void check_length(const PreparedClip& prepared, std::string_view what, std::int64_t frames) {
  if (frames == prepared.clip.frames) return;
  throw Error(fmt::format("{0} has {1}, but {2} says {3}; correct {2}, or {0}", what,
                          counted(frames, "frame"), prepared.authority, prepared.clip.frames));
}

void conclude(const PreparedClip& prepared, std::int64_t damaged) {
  ClipResult& result = prepared.result;
  const ClipScorer& scorer = prepared.scorer;
  result.status = ClipStatus::scored;
  result.scored_frames = scorer.scored_frames();
  result.constant_maps = scorer.constant_maps();
  result.fixations = scorer.gaze().fixations();
  result.fixations_outside = scorer.gaze().outside();
  result.scores = scorer.scores();
  warn_if_suspect(result, scorer.gaze().samples(), damaged);
}

/// An Error of `work` fails this clip alone.
template <class Work>
void attempt(ClipResult& result, const std::stop_token& stop, Work work) {
  try {
    work();
  } catch (const Error& error) {
    if (!stop.stop_requested()) fail(result, error.what());
  }
}

std::vector<PreparedClip> prepare(const Dataset& dataset, bool with_videos,
                                  std::span<ClipResult> results, std::span<double> all_gaze,
                                  const std::stop_token& stop) {
  std::vector<std::optional<PreparedClip>> attempts(results.size());
  tbb::parallel_for(std::size_t{0}, results.size(), [&](std::size_t i) {
    if (stop.stop_requested()) return;
    attempt(results[i], stop, [&] {
      const auto [clip, fixations] = dataset.entries[i].read();
      results[i].blinks = fixations.blinks;
      PreparedClip prepared{clip, dataset.authority, results[i], "",
                            ClipScorer(Gaze(clip, fixations.all), all_gaze)};
      if (with_videos) prepared.video = dataset.entries[i].find_video();
      if (with_videos && !dataset.has_stills) check_video(prepared, stop);
      attempts[i].emplace(std::move(prepared));
    });
  });
  std::vector<PreparedClip> prepared_clips;
  for (std::optional<PreparedClip>& prepared : attempts) {
    if (!prepared) continue;
    prepared->scorer.gaze().tally(all_gaze, 1);
    prepared_clips.push_back(std::move(*prepared));
  }
  return prepared_clips;
}

std::vector<stream::Job> jobs_for(std::span<PreparedClip> prepared_clips) {
  std::vector<stream::Job> jobs;
  for (PreparedClip& prepared : prepared_clips) {
    stream::Job& job = jobs.emplace_back();
    job.input = prepared.video;
    job.name = prepared.clip.name;
    job.stream = static_cast<int>(jobs.size()) - 1;
    job.on_map = [&prepared](ImageView<const float> map) { prepared.scorer.add(map); };
  }
  return jobs;
}

std::shared_ptr<void> score_model(std::span<PreparedClip> clips, const options::Settings& settings,
                                  stream::Monitor& monitor, const std::stop_token& stop) {
  const stream::Report report = stream::run(jobs_for(clips), settings, monitor, stop);
  for (std::size_t i = 0; i < clips.size(); ++i) {
    const stream::StreamResult& job = report.jobs[i];
    attempt(clips[i].result, {}, [&] {
      if (job.outcome == stream::Outcome::failed) throw Error(job.error);
      if (job.outcome != stream::Outcome::done) return;
      check_length(clips[i], "the video", job.frames);
      conclude(clips[i], job.damaged);
    });
  }
  return report.resources;
}

void score_predictions(std::span<PreparedClip> clips, const Predictions& predictions,
                       const std::stop_token& stop) {
  tbb::parallel_for_each(clips.begin(), clips.end(), [&](PreparedClip& prepared) {
    attempt(prepared.result, stop, [&] {
      const Maps maps = predictions.open(prepared.clip);
      check_length(prepared, maps.source, maps.frames);
      for (int frame = 0; frame < maps.frames; frame += prepared.scorer.gaze().step()) {
        if (stop.stop_requested()) return;
        prepared.scorer.add(frame, maps.read(frame).view());
      }
      conclude(prepared, 0);
    });
  });
}

void sum_up(Evaluation& evaluation) {
  MeanScores model;
  MeanScores centre;
  for (const ClipResult& clip : evaluation.clips) {
    if (clip.status != ClipStatus::scored) continue;
    ++evaluation.scored_clips;
    model.add(clip.scores.model);
    centre.add(clip.scores.centre);
  }
  evaluation.overall = {model.mean(), centre.mean()};
}

}  // namespace

Evaluation evaluate(const fs::path& folder, const fs::path& predictions,
                    const options::Settings& settings, stream::Monitor& monitor,
                    const std::stop_token& stop) {
  std::optional<Predictions> given;
  if (!predictions.empty()) given.emplace(predictions);
  const Dataset dataset = open_dataset(folder);
  Evaluation evaluation;
  evaluation.has_stills = dataset.has_stills;
  for (const Dataset::Entry& entry : dataset.entries) evaluation.clips.push_back({entry.name});

  std::vector<double> all_gaze(kScoringGrid.area());
  std::vector<PreparedClip> clips = prepare(dataset, !given, evaluation.clips, all_gaze, stop);
  if (clips.empty() || stop.stop_requested()) return evaluation;
  if (clips.size() == 1) log::info("there is no shuffled AUC, since it needs a second clip's gaze");
  std::int64_t blinks = 0;
  for (const PreparedClip& each : clips) blinks += each.result.blinks;
  if (blinks > 0)
    log::info("skipping {} (rows with an empty cell or NaN)", counted(blinks, "blink"));

  if (given) {
    score_predictions(clips, *given, stop);
  } else {
    evaluation.resources = score_model(clips, settings, monitor, stop);
  }
  sum_up(evaluation);
  return evaluation;
}

}  // namespace pulvinar::eval
