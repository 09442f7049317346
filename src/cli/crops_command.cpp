#include "cli/command.h"
#include "core/error.h"
#include "core/log.h"
#include "core/text.h"
#include "watch/crops.h"

namespace pulvinar::cli {
namespace {

constexpr auto kCropFolderFlag =
    Parameter::output("output", "FOLDER", "Where they go. Those below it already are left out")
        .with_letter('o');
constexpr auto kCameraFlag = Parameter::text("camera", "NAME", "", "Only this camera's");

ExitStatus run_crops(const Arguments& arguments) {
  if (arguments.settings.inputs.size() != 1 || !arguments.has(kCropFolderFlag.name)) {
    throw UsageError("crops needs a store and a folder: pulvinar crops STORE -o FOLDER");
  }
  watch::CropExport request{arguments.settings.inputs[0],
                            arguments.flags.text(kCropFolderFlag.name)};
  if (arguments.has(kCameraFlag.name)) request.camera = arguments.flags.text(kCameraFlag.name);
  const auto [written, known] = watch::export_crops(request);
  log::info("wrote {} to {}, which had {} of them already", counted(written, "crop"),
            request.folder.string(), known);
  return ExitStatus::done;
}

}  // namespace

Command crops_command() {
  return {.name = "crops",
          .summary = "Cut the things out of a rig's snapshots, to sort them for training",
          .operands = "STORE",
          .flags = {kCropFolderFlag, kCameraFlag},
          .examples = {{"Then move each into a folder of its class, such as things/person/",
                        "pulvinar crops store -o things"}},
          .run = run_crops};
}

}  // namespace pulvinar::cli
