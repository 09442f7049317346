#include <fmt/core.h>

#include <algorithm>

#include "cli/desk.h"
#include "cli/parameters.h"
#include "core/error.h"
#include "operators/illustrations.h"
#include "operators/stereo.h"

namespace pulvinar::cli {
namespace {

/// A Portable Float Map. Its scale of -1 means little-endian, and its rows go from the bottom up.
std::string to_pfm(ImageView<const float> map) {
  std::string bytes = fmt::format("Pf\n{} {}\n-1.0\n", map.size.width, map.size.height);
  for (int y = map.size.height - 1; y >= 0; --y) {
    bytes.append(reinterpret_cast<const char*>(map.row(y)), sizeof(float) * map.size.width);
  }
  return bytes;
}

ExitStatus run_stereo(const Arguments& arguments) {
  const std::vector<std::string>& inputs = arguments.settings.inputs;
  if (inputs.size() != 2 || !arguments.has("output")) {
    throw UsageError(
        "stereo needs two images and an output: pulvinar stereo LEFT RIGHT -o OUT.pfm");
  }
  const operators::StereoSettings settings(choices_in(arguments, operators::kStereoParameters));
  Desk desk(arguments, {".pfm"});
  const auto left = desk.read(inputs[0]);
  const auto right = desk.read(inputs[1]);
  models::Grid map;
  map.size = left.picture.format.size;
  map.cells = desk.workshop().download(operators::find_disparities(
      desk.workshop(), {&left.picture, 1}, {&right.picture, 1}, settings));
  const auto [least, most] = std::ranges::minmax(map.cells);

  if (desk.wants_picture()) {
    for (float& cell : map.cells) cell /= static_cast<float>(settings.most);
    desk.write(operators::color_grid(desk.device().staging(), map), true);
  } else {
    desk.write(to_pfm(map.view()));
  }
  desk.report({{"schema", 1},
               {"width", map.size.width},
               {"height", map.size.height},
               {"least", least},
               {"most", most}},
              "");
  return ExitStatus::done;
}

}  // namespace

Command stereo_command() {
  constexpr Flag kDisparityFlag{"output", "FILE",
                                "Pixels as .pfm (- for standard output), or a colour .png", 'o'};
  return {.name = "stereo",
          .summary = "Find the disparity of the left of two rectified views",
          .operands = "LEFT RIGHT -o FILE",
          .options = desk_options(),
          .flags = flags_for(operators::kStereoParameters, {kDisparityFlag, kJsonFlag}),
          .examples = {{"As a picture, in which what is near is light",
                        "pulvinar stereo left.png right.png -o depth.png"},
                       {"As numbers",
                        "pulvinar stereo left.png right.png --max-disparity 128 -o left.pfm"}},
          .run = run_stereo};
}

}  // namespace pulvinar::cli
