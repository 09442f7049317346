#include <fmt/core.h>

#include "cli/desk.h"
#include "cli/parameters.h"
#include "core/error.h"
#include "core/log.h"
#include "core/text.h"
#include "media/reader.h"
#include "operators/stitcher.h"

namespace pulvinar::cli {
namespace {

void add_frames(Desk& desk, operators::Stitcher& stitcher, const std::string& input,
                const options::Settings& settings) {
  media::Reader reader = desk.open(input);
  if (reader.info().live && !settings.duration) {
    throw UsageError("a live input has no end; add --duration");
  }
  while (const auto frame = reader.read()) stitcher.add(desk.to_device(*frame));
  if (reader.damage().any()) log::warning("{} is damaged; what could be read of it is used", input);
}

ExitStatus run_stitch(const Arguments& arguments) {
  if (arguments.settings.inputs.empty() || !arguments.has("output")) {
    throw UsageError(
        "stitch needs a video or images, and an output: pulvinar stitch pan.mp4 -o OUT.png");
  }
  const operators::RegistrationSettings settings(
      choices_in(arguments, operators::kRegistrationParameters));
  Desk desk(arguments, {".json"});
  operators::Stitcher stitcher(desk.context(), settings);
  for (const std::string& input : arguments.settings.inputs) {
    add_frames(desk, stitcher, input, arguments.settings);
  }
  const operators::Stitcher::Panorama panorama = stitcher.finish();
  if (desk.wants_picture()) desk.write(panorama.picture);

  const Size size = panorama.picture.picture.format.size;
  Json views = Json::array();
  for (const auto& [frame, transform] : panorama.pieces) {
    views.push_back({{"frame", frame}, {"homography", rows_of(transform.at)}});
  }
  desk.report(
      {{"schema", 1}, {"width", size.width}, {"height", size.height}, {"views", views}},
      fmt::format("{}x{}, of {}\n", size.width, size.height, counted(std::ssize(views), "view")));
  return ExitStatus::done;
}

}  // namespace

Command stitch_command() {
  constexpr Flag kPanoramaFlag{"output", "FILE", "The panorama, or the report as .json", 'o'};
  std::vector<const options::Option*> own = desk_options();
  own.insert(own.end(), {options::find_option("start"), options::find_option("duration")});
  return {.name = "stitch",
          .summary = "Join the frames of a pan, or overlapping images, into a panorama",
          .operands = "INPUT... -o FILE",
          .options = own,
          .flags = flags_for(operators::kRegistrationParameters, {kPanoramaFlag, kJsonFlag}),
          .examples = {{"From one shot of a video",
                        "pulvinar stitch clip.mp4 --start 2 --duration 5 -o wide.png"},
                       {"From images, each of which overlaps the one before",
                        "pulvinar stitch a.jpg b.jpg c.jpg -o wide.jpg"}},
          .run = run_stitch};
}

}  // namespace pulvinar::cli
