#include <fmt/format.h>

#include "cli/desk.h"
#include "core/error.h"
#include "core/log.h"
#include "operators/illustrations.h"
#include "operators/registration.h"

namespace pulvinar::cli {
namespace {

void write_registration(JsonWriter& json, const Registration& found) {
  json.member("homography", rows_of(found.homography));
  json.member("matches", found.matches).member("inliers", found.inliers);
  json.member("error", found.error).member("refined", found.refined);
}

/// Registers each frame with the next. The text has a line for each pair: "none" if it failed.
void register_video(Desk& desk, media::Reader reader,
                    const operators::RegistrationSettings& settings) {
  if (reader.info().still || reader.info().live || desk.wants_picture()) {
    throw UsageError("register needs two images, or one video file and no picture as its output");
  }
  devices::PictureBuffer held;
  std::optional<operators::PictureFeatures> last;
  std::vector<std::optional<Registration>> steps;
  std::string text;
  while (const auto frame = reader.read()) {
    const devices::PictureBuffer picture = desk.to_device(*frame);
    const operators::PictureFeatures now(desk.context(), picture.picture, settings);
    if (last) {
      const auto found = register_views(desk.context(), *last, now, settings);
      steps.push_back(found);
      text += found ? fmt::format("{:.9e}\n", fmt::join(found->homography, " ")) : "none\n";
    }
    held = picture;
    last = now;
  }
  if (reader.damage().any()) log::warning("the video is damaged; what could be read of it is used");
  const std::string report = json_report(1, [&](JsonWriter& json) {
    json.key("steps").begin_array();
    for (const std::optional<Registration>& step : steps) {
      if (step) {
        write_registration(json.begin_object(), *step);
        json.end_object();
      } else {
        json.value(nullptr);
      }
    }
    json.end_array();
  });
  desk.report(report, text);
}

ExitStatus run_register(const Arguments& arguments) {
  const std::vector<std::string>& inputs = arguments.settings.inputs;
  if (inputs.empty() || inputs.size() > 2) {
    throw UsageError("register needs two images or one video: pulvinar register FIRST SECOND");
  }
  const operators::RegistrationSettings settings(arguments.flags);
  Desk desk(arguments, {".json"});
  if (inputs.size() == 1) {
    register_video(desk, desk.open(inputs[0]), settings);
    return ExitStatus::done;
  }
  const auto first = desk.read(inputs[0]);
  const auto second = desk.read(inputs[1]);
  const Registration found =
      operators::register_pictures(desk.context(), first.picture, second.picture, settings);
  if (desk.wants_picture()) {
    desk.write(operators::warp_picture(desk.context(), first.picture, {found.homography},
                                       second.picture.format.size));
  }

  std::string text;
  for (int i = 0; const double entry : found.homography) {
    text += fmt::format("{:17.9e}{}", entry, ++i % 3 == 0 ? "\n" : " ");
  }
  desk.report(json_report(1, [&](JsonWriter& json) { write_registration(json, found); }), text);
  return ExitStatus::done;
}

}  // namespace

Command register_command() {
  constexpr auto kWarpedFlag =
      output_flag("The first image as the second sees it, or the report as .json");
  return {.name = "register",
          .summary = "Find the projective transform from one image to another",
          .operands = "FIRST [SECOND]",
          .options = desk_options(),
          .flags = concatenated(operators::kRegistrationParameters, {kWarpedFlag, kJsonFlag}),
          .examples = {{"The 3x3 homography, with how well it fits",
                        "pulvinar register a.png b.png --json"},
                       {"From each frame of a video to the next",
                        "pulvinar register clip.mp4 -o steps.json"},
                       {"One image laid over where the other is",
                        "pulvinar register a.png b.png -o warped.png"}},
          .run = run_register};
}

}  // namespace pulvinar::cli
