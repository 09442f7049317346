#include <fmt/core.h>
#include <unistd.h>

#include <array>

#include "cli/command.h"
#include "core/error.h"
#include "core/log.h"
#include "core/text.h"
#include "devices/discovery.h"
#include "kernels/kernel_table.h"
#include "kernels/scale/luma_scaler.h"
#include "media/locator.h"
#include "media/reader.h"
#include "media/writer.h"
#include "models/saliency/analysis_size.h"
#include "models/saliency/optical_flow.h"
#include "stream/plan/clashes.h"
#include "stream/sinks/flow_writer.h"

namespace pulvinar::cli {
namespace {

using ImagePair = std::array<devices::PictureBuffer, 2>;

constexpr auto kOutputFlag =
    output_flag("Middlebury .flo (- for standard output), or a colour .png");

bool names_flo(const std::string& output) {
  return output == "-" || lower_case(output).ends_with(".flo");
}

std::string checked_flow_output(const Arguments& arguments) {
  const options::Settings& settings = arguments.settings;
  if (settings.inputs.size() != 2 || !arguments.has(kOutputFlag.name)) {
    throw UsageError("flow needs two images and an output: pulvinar flow FIRST SECOND -o OUT.flo");
  }
  std::string output = arguments.flags.text(kOutputFlag.name);
  if (!names_flo(output) && !media::is_image_name(output)) {
    throw UsageError(
        fmt::format("cannot write flow as '{}'; end the name in .flo or .png", output));
  }
  if (output == "-" && isatty(STDOUT_FILENO) != 0) {
    throw UsageError("binary data would go to the terminal; pipe it on, or name a file");
  }
  stream::check_not_an_input(output, settings.inputs);
  return output;
}

ImagePair read_pair(const std::vector<std::string>& inputs) {
  const auto first_picture = [](const std::string& input) {
    return media::Reader(input).read().value().buffer;
  };
  ImagePair pair{first_picture(inputs[0]), first_picture(inputs[1])};
  const Size first = pair[0].picture.format.size;
  const Size second = pair[1].picture.format.size;
  if (first != second) {
    throw Error(fmt::format("{} is {}x{} but {} is {}x{}; give two images of one size", inputs[0],
                            first.width, first.height, inputs[1], second.width, second.height));
  }
  return pair;
}

/// The result is in the host's memory.
devices::PlaneBatch<float> estimate(devices::Device& device, const ImagePair& pair) {
  const Size size = models::analysis_size(models::NativeSize{}, pair[0].picture.format.size);
  const auto queue = device.make_queue();
  const devices::PlaneBatch<float> luma(device.memory(), size, 2);
  for (int i = 0; i < 2; ++i) {
    const Picture& picture = pair[i].picture;
    const auto copy = devices::allocate_picture(device.memory(), picture.format);
    const auto scaler = kernels::kernels_for(device).make_luma_scaler(*queue, picture.format, size);
    devices::copy_picture(*queue, copy.picture, picture);
    scaler->run({&copy.picture, 1}, luma.view().slice(i, 1));
    queue->finish();
  }
  const devices::PlaneBatch<float> flow = models::optical_flow(*queue, luma.view());
  devices::PlaneBatch<float> result(device.staging(), size, 2);
  queue->copy(result.data(), flow.data(), flow.bytes());
  queue->finish();
  return result;
}

void write_picture(const std::string& output, Planes<const float> flow, devices::BufferPool& pool,
                   bool overwrite) {
  const PictureFormat format = stream::flow_picture_format(flow.size);
  media::Frame frame;
  frame.buffer = devices::allocate_picture(pool, format);
  frame.duration = 1;
  stream::paint_flow(flow, frame.buffer.picture);

  media::EncoderOptions encoder;
  encoder.overwrite = overwrite;
  media::Writer writer(output, nullptr, format, encoder);
  writer.write(frame.buffer, frame);
  writer.finish();
  writer.commit();
}

ExitStatus run_flow(const Arguments& arguments) {
  const options::Settings& settings = arguments.settings;
  const std::string output = checked_flow_output(arguments);
  const ImagePair pair = read_pair(settings.inputs);

  const devices::DeviceSet set = devices::open_devices(settings.devices);
  devices::Device& device = *set.devices[0];
  log::info("using {} ({}){}{}", to_string(device.id()), device.name(),
            set.fallback_reason.empty() ? "" : ", since ", set.fallback_reason);

  const devices::PlaneBatch<float> flow = estimate(device, pair);
  if (names_flo(output)) {
    stream::write_flo(output, flow.view(), settings.overwrite);
  } else {
    write_picture(output, flow.view(), device.staging(), settings.overwrite);
  }
  return ExitStatus::done;
}

}  // namespace

Command flow_command() {
  return {.name = "flow",
          .summary = "Estimate the motion from one image to another",
          .operands = "FIRST SECOND -o FILE",
          .options = {options::find_option("overwrite"), options::find_option("devices")},
          .flags = {kOutputFlag},
          .examples = {{"Motion as a picture: hue is direction, and saturation is speed",
                        "pulvinar flow first.png second.png -o flow.png"},
                       {"Motion in pixels, as Middlebury's format",
                        "pulvinar flow first.png second.png -o flow.flo"}},
          .run = run_flow};
}

}  // namespace pulvinar::cli
