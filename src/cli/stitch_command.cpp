#include <fmt/core.h>

#include "cli/operator_files.h"
#include "cli/progress_bar.h"
#include "core/error.h"
#include "core/log.h"
#include "core/text.h"
#include "operators/stitcher.h"

namespace pulvinar::cli {
namespace {

/// Its picture is on the host, if the output is one.
operators::Stitcher::Panorama stitch_inputs(OperatorFiles& files, const options::Settings& settings,
                                            const operators::RegistrationSettings& registration) {
  operators::Stitcher stitcher(registration);
  const auto add = [&](auto& context, auto pictures) { stitcher.add(context, pictures[0]); };
  stream::Monitor progress;
  progress.expect_jobs(settings.inputs.size());
  const std::jthread watcher = watch_progress(progress);
  for (const std::string& input : settings.inputs) {
    const media::VideoInfo& video = files.open(input);
    if (video.live && !settings.duration)
      throw UsageError("a live input has no end; add --duration");
    progress.open(0, input);
    progress.update(0, [&](stream::StreamStatus& status) {
      status.state = stream::StreamState::running;
      if (settings.start == 0 && !settings.duration) status.frames_expected = video.frame_count;
    });
    while (files.stream().next(add)) progress.update(0, [](auto& status) { ++status.frames_out; });
    progress.close(0, stream::StreamState::ended);
    progress.forget(0);
    if (files.stream().close())
      log::warning("{} is damaged; what could be read of it is used", input);
  }
  operators::Stitcher::Panorama panorama;
  files.stream().process({}, [&](operators::DeviceContext& context, auto /*none*/) {
    panorama = stitcher.finish(context);
    if (files.wants_picture()) panorama.picture = context.download(panorama.picture);
  });
  return panorama;
}

ExitStatus run_stitch(const Arguments& arguments) {
  if (arguments.settings.inputs.empty() || !arguments.has("output")) {
    throw UsageError(
        "stitch needs a video or images, and an output: pulvinar stitch pan.mp4 -o OUT.png");
  }
  const operators::RegistrationSettings settings(arguments.flags);
  OperatorFiles files(arguments, {".json"});
  const auto panorama = stitch_inputs(files, arguments.settings, settings);
  if (files.wants_picture()) files.write(panorama.picture);

  const Size size = panorama.picture.picture.format.size;
  const std::string report = json_report(1, [&](JsonWriter& json) {
    json.member("width", size.width).member("height", size.height);
    json.key("views").objects(panorama.pieces, [&](const operators::Stitcher::Piece& piece) {
      json.member("frame", piece.frame).member("homography", rows_of(piece.to_panorama.at));
    });
  });
  files.report(report, fmt::format("{}x{}, of {}\n", size.width, size.height,
                                   counted(std::ssize(panorama.pieces), "view")));
  return ExitStatus::done;
}

}  // namespace

Command stitch_command() {
  constexpr auto kPanoramaFlag = output_flag("The panorama, or the report as .json");
  std::vector<const options::Option*> own = operator_options();
  own.insert(own.end(), {options::find_option("start"), options::find_option("duration")});
  return {.name = "stitch",
          .summary = "Join the frames of a pan, or overlapping images, into a panorama",
          .operands = "INPUT... -o FILE",
          .options = own,
          .flags = concatenated(operators::kRegistrationParameters, {kPanoramaFlag, kJsonFlag}),
          .examples = {{"From one shot of a video",
                        "pulvinar stitch clip.mp4 --start 2 --duration 5 -o wide.png"},
                       {"From images, each of which overlaps the one before",
                        "pulvinar stitch a.jpg b.jpg c.jpg -o wide.jpg"}},
          .run = run_stitch};
}

}  // namespace pulvinar::cli
