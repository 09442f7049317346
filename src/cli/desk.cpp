#include "cli/desk.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "cli/console.h"
#include "core/atomic_file.h"
#include "core/error.h"
#include "core/log.h"
#include "core/text.h"
#include "devices/cpu/cpu_device.h"
#include "media/locator.h"
#include "media/reader.h"
#include "media/writer.h"
#include "stream/plan/clashes.h"
#include "stream/sinks/byte_sink.h"

namespace pulvinar::cli {
namespace {

std::string checked_output(const Arguments& arguments, std::vector<std::string_view> endings) {
  std::string output =
      arguments.has("output") ? arguments.flags.text("output") : arguments.settings.output;
  if (output.empty()) return {};
  const bool piped = output == "-" && std::ranges::count(endings, ".pfm") > 0;
  if (piped && isatty(STDOUT_FILENO) != 0) {
    throw UsageError("binary data would go to the terminal; pipe it on, or name a file");
  }
  if (piped && arguments.has(kJsonFlag.name)) {
    throw UsageError("--json and an output would both write standard output; name a file instead");
  }
  const auto ends = [&](std::string_view ending) { return lower_case(output).ends_with(ending); };
  if (!piped && !media::is_image_name(output) && std::ranges::none_of(endings, ends)) {
    endings.emplace_back(".png");
    throw UsageError(fmt::format("cannot write this as '{}'; end the name in {}", output,
                                 alternatives(endings)));
  }
  stream::check_not_an_input(output, arguments.settings.inputs);
  if (media::locate_output(output).kind == media::LocatorKind::file) {
    const AtomicFile trial(output, arguments.settings.overwrite);  // To fail before the work.
  }
  return output;
}

}  // namespace

Desk::Desk(const Arguments& arguments, std::initializer_list<std::string_view> endings)
    : arguments_(arguments),
      output_(checked_output(arguments, endings)),
      devices_(devices::open_devices(arguments.settings.devices)),
      host_(devices::make_cpu_device()),
      context_(std::in_place, device()) {
  log::info("using {} ({}){}{}", to_string(device().id()), device().name(),
            devices_.fallback_reason.empty() ? "" : ", since ", devices_.fallback_reason);
}

bool Desk::wants_picture() const {
  return media::is_image_name(output_);
}

media::Reader Desk::open(const std::string& input) {
  media::ReaderOptions options;
  options.start = arguments_.settings.start;
  options.duration = arguments_.settings.duration;
  if (!device().shares_host_memory()) options.device = &device();
  media::Reader reader(input, options);
  tracks_ = reader.tracks();
  return reader;
}

devices::PictureBuffer Desk::read(const std::string& input) {
  media::Reader reader = open(input);
  if (!reader.info().still) log::warning("only the first frame of {} is used", input);
  return to_device(reader.read().value());
}

devices::PictureBuffer Desk::to_device(const media::Frame& frame) {
  return copier_.copy(frame.buffer, frame.device != nullptr ? *frame.device : *host_, device());
}

media::Writer Desk::make_writer(const PictureFormat& format) const {
  media::EncoderOptions encoder;
  encoder.overwrite = arguments_.settings.overwrite;
  return {output_, tracks_, format, encoder};
}

void Desk::write(const devices::PictureBuffer& picture) {
  context_->queue().finish();
  media::Frame frame;
  frame.buffer = copier_.copy(picture, device(), *host_);
  frame.time = arguments_.settings.start;
  frame.duration = 1;
  media::Writer writer = make_writer(picture.picture.format);
  writer.write(frame.buffer, frame);
  writer.finish();
  writer.commit();
}

void Desk::write(std::string_view bytes) const {
  stream::ByteSink sink(output_, {.overwrite = arguments_.settings.overwrite});
  sink.append(bytes);
  sink.commit();
}

void Desk::report(std::string_view json, std::string_view text) const {
  if (lower_case(output_).ends_with(".json")) write(json);
  if (arguments_.has(kJsonFlag.name)) return print(json);
  if (output_ != "-") print(text);
}

std::vector<const options::Option*> desk_options() {
  return {options::find_option("overwrite"), options::find_option("devices")};
}

}  // namespace pulvinar::cli
