#include "eval/evaluation.h"

#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "core/error.h"
#include "core/log.h"
#include "core/text.h"
#include "eval/grid.h"
#include "media/reader.h"
#include "stream/jobs/run.h"

namespace pulvinar::eval {
namespace {

namespace fs = std::filesystem;

/// A clip that is ready to be run.
struct PreparedClip {
  const Clip& clip;
  ClipResult& result;
  std::string video;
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
void check_size(const Clip& clip, const media::VideoInfo& video, ClipResult& result) {
  const Size size = video.format.size;
  if (size == clip.size) return;
  const std::string sizes = fmt::format("the video is {}x{}, but clips.csv says {}x{}", size.width,
                                        size.height, clip.size.width, clip.size.height);
  const double stretch = Ratio{size.width, size.height}.value() * video.pixel_aspect.value() /
                         Ratio{clip.size.width, clip.size.height}.value();
  if (std::abs(stretch - 1) > 0.01) throw Error(sizes + "; correct clips.csv, or the video");
  warn(result, sizes + "; fixations are taken to be in pixels of the latter");
}

void check_rate(const Clip& clip, const media::VideoInfo& video, ClipResult& result) {
  const double rate = video.frame_rate.value();
  const double drift_in_frames = clip.frames * std::abs(rate / clip.rate - 1);
  if (video.still || drift_in_frames < 0.5) return;
  warn(result,
       fmt::format("the video has {:.6g} frames/s, but clips.csv says {:.6g}; fixations are "
                   "timed by the latter",
                   rate, clip.rate));
}

void check_video(const std::string& path, const Clip& clip, ClipResult& result,
                 const std::stop_token& stop) {
  media::ReaderOptions options;
  options.threads = 1;
  options.stop = stop;
  const media::Reader reader(path, options);
  check_size(clip, reader.info(), result);
  check_rate(clip, reader.info(), result);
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

void conclude(const PreparedClip& prepared, const stream::StreamResult& job) {
  const auto& [clip, result, video, scorer] = prepared;
  if (job.outcome == stream::Outcome::failed) return fail(result, job.error);
  if (job.outcome != stream::Outcome::done) return;
  if (job.frames != clip.frames) {
    return fail(result, fmt::format("the video has {}, but clips.csv says {}; correct clips.csv, "
                                    "or the video",
                                    counted(job.frames, "frame"), clip.frames));
  }
  result.status = ClipStatus::scored;
  result.scored_frames = scorer.scored_frames();
  result.constant_maps = scorer.constant_maps();
  result.fixations = scorer.gaze().fixations();
  result.fixations_outside = scorer.gaze().outside();
  result.scores = scorer.scores();
  warn_if_suspect(result, scorer.gaze().samples(), job.damaged);
}

std::vector<PreparedClip> prepare(const fs::path& folder, std::span<const Clip> clips,
                                  std::span<ClipResult> results, std::span<double> all_gaze,
                                  const std::stop_token& stop) {
  std::vector<PreparedClip> prepared_clips;
  for (std::size_t i = 0; i < clips.size() && !stop.stop_requested(); ++i) {
    try {
      Gaze gaze(clips[i], read_fixations(folder, clips[i]));
      const std::string video = find_video(folder, clips[i]);
      check_video(video, clips[i], results[i], stop);
      gaze.tally(all_gaze, 1);
      prepared_clips.push_back(
          {clips[i], results[i], video, ClipScorer(std::move(gaze), all_gaze)});
    } catch (const Error& error) {
      if (!stop.stop_requested()) fail(results[i], error.what());
    }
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

Evaluation evaluate(const fs::path& folder, const options::Settings& settings,
                    stream::Monitor& monitor, const std::stop_token& stop) {
  const std::vector<Clip> clips = read_clips(folder);
  Evaluation evaluation;
  for (const Clip& clip : clips) evaluation.clips.push_back({.name = clip.name});

  std::vector<double> all_gaze(kScoringGrid.area());
  std::vector<PreparedClip> prepared_clips =
      prepare(folder, clips, evaluation.clips, all_gaze, stop);
  if (prepared_clips.empty() || stop.stop_requested()) return evaluation;
  if (prepared_clips.size() == 1)
    log::info("there is no shuffled AUC, since it needs a second clip's gaze");

  const stream::Report report = stream::run(jobs_for(prepared_clips), settings, monitor, stop);
  for (std::size_t i = 0; i < prepared_clips.size(); ++i)
    conclude(prepared_clips[i], report.jobs[i]);
  sum_up(evaluation);
  evaluation.resources = report.resources;
  return evaluation;
}

}  // namespace pulvinar::eval
