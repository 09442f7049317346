#include <fmt/core.h>

#include "cli/desk.h"
#include "cli/parameters.h"
#include "core/error.h"
#include "operators/illustrations.h"
#include "operators/registration.h"

namespace pulvinar::cli {
namespace {

ExitStatus run_register(const Arguments& arguments) {
  const std::vector<std::string>& inputs = arguments.settings.inputs;
  if (inputs.size() != 2)
    throw UsageError("register needs two images: pulvinar register FIRST SECOND");
  const operators::RegistrationSettings settings(
      choices_in(arguments, operators::kRegistrationParameters));
  Desk desk(arguments, {".json"});
  const auto first = desk.read(inputs[0]);
  const auto second = desk.read(inputs[1]);
  const Registration found =
      operators::register_pictures(desk.workshop(), first.picture, second.picture, settings);
  if (desk.wants_picture()) {
    desk.write(operators::warp_picture(desk.workshop(), first.picture, {found.homography},
                                       second.picture.format.size));
  }

  std::string text;
  for (int i = 0; const double entry : found.homography) {
    text += fmt::format("{:17.9e}{}", entry, ++i % 3 == 0 ? "\n" : " ");
  }
  desk.report({{"schema", 1},
               {"homography", rows_of(found.homography)},
               {"matches", found.matches},
               {"inliers", found.inliers},
               {"error", found.error},
               {"refined", found.refined}},
              text);
  return ExitStatus::done;
}

}  // namespace

Command register_command() {
  constexpr Flag kWarpedFlag{"output", "FILE",
                             "The first image as the second sees it, or the report as .json", 'o'};
  return {.name = "register",
          .summary = "Find the projective transform from one image to another",
          .operands = "FIRST SECOND",
          .options = desk_options(),
          .flags = flags_for(operators::kRegistrationParameters, {kWarpedFlag, kJsonFlag}),
          .examples = {{"The 3x3 homography, with how well it fits",
                        "pulvinar register a.png b.png --json"},
                       {"One image laid over where the other is",
                        "pulvinar register a.png b.png -o warped.png"}},
          .run = run_register};
}

}  // namespace pulvinar::cli
