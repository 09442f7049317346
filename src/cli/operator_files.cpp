#include "cli/operator_files.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "cli/console.h"
#include "core/atomic_file.h"
#include "core/error.h"
#include "core/log.h"
#include "core/text.h"
#include "devices/discovery.h"
#include "media/locator.h"
#include "stream/jobs/clashes.h"
#include "stream/sinks/byte_sink.h"
#include "stream/sinks/encoder_options.h"

namespace pulvinar::cli {
namespace {

std::string checked_output(const Arguments& arguments, std::vector<std::string_view> endings) {
  std::string output =
      arguments.has("output") ? arguments.flags.text("output") : arguments.settings.output;
  if (output.empty()) return {};
  const bool piped = output == "-" &&
                     std::ranges::count(endings, ".pfm") + std::ranges::count(endings, ".flo") > 0;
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
  const auto numbered = media::SequenceFinder().files(output);
  if (!numbered.empty() && !arguments.settings.overwrite)
    throw_write_error(numbered[0].string(), EEXIST);
  return output;
}

std::shared_ptr<devices::Device> first_device(const options::Settings& settings) {
  const auto [all, fallback_reason] = devices::open_devices(settings.devices);
  log::info("using {} ({}){}{}", to_string(all[0]->id()), all[0]->name(),
            fallback_reason.empty() ? "" : ", since ", fallback_reason);
  return all[0];
}

/// These commands have no flag for it, so they wait as long for a frame as for the first.
options::Settings reading_settings(options::Settings settings) {
  settings.read_timeout = settings.open_timeout;
  return settings;
}

}  // namespace

OperatorFiles::OperatorFiles(const Arguments& arguments,
                             std::initializer_list<std::string_view> endings)
    : arguments_(arguments),
      output_(checked_output(arguments, endings)),
      stream_(first_device(arguments.settings), reading_settings(arguments.settings)) {}

bool OperatorFiles::wants_picture() const {
  return media::is_image_name(output_);
}

const media::VideoInfo& OperatorFiles::open(const std::string& input) {
  const stream::SourceInfo& source = stream_.open(input);
  tracks_ = source.tracks;
  return source.video;
}

media::Frame OperatorFiles::read(const std::string& input) {
  if (!open(input).still) log::warning("only the first frame of {} is used", input);
  media::Frame image;
  stream_.next([&](operators::DeviceContext& context, stream::OperatorStream::Pictures pictures) {
    image.buffer = pictures[0];
    image.device = &context.queue().device();
  });
  stream_.close();
  return image;
}

media::Writer OperatorFiles::make_writer(const PictureFormat& format) const {
  return {output_, tracks_, format, stream::encoder_options(arguments_.settings)};
}

void OperatorFiles::write(const devices::PictureBuffer& picture, bool shows_input) const {
  media::Frame frame;
  frame.time = arguments_.settings.start;
  frame.duration = 1;
  media::Writer writer(output_, shows_input ? tracks_ : nullptr, picture.picture.format,
                       stream::encoder_options(arguments_.settings));
  writer.write(picture, frame);
  writer.finish();
  writer.commit();
}

void OperatorFiles::write(std::string_view bytes) const {
  stream::ByteSink sink(output_, {.overwrite = arguments_.settings.overwrite});
  sink.append(bytes);
  sink.commit();
}

void OperatorFiles::report(std::string_view json, std::string_view text) const {
  if (lower_case(output_).ends_with(".json")) write(json);
  if (arguments_.has(kJsonFlag.name)) return print(json);
  if (output_ != "-") print(text);
}

std::vector<const options::Option*> operator_options() {
  return {options::find_option("overwrite"), options::find_option("devices")};
}

}  // namespace pulvinar::cli
