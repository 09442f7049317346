#include "stream/jobs/reframing.h"

#include <filesystem>

#include "core/log.h"
#include "media/locator.h"
#include "models/reframe/black_bars.h"
#include "options/path_file.h"
#include "stream/sources/reader_options.h"

namespace pulvinar::stream {
namespace {

constexpr double kFileLookAhead = 60;
constexpr double kStreamLookAhead = 2;

bool is_on_disk(const std::string& input) {
  const media::Locator locator = media::locate_input(input);
  std::error_code missing;
  return locator.kind == media::LocatorKind::sequence ||
         (locator.kind == media::LocatorKind::file &&
          std::filesystem::is_regular_file(locator.text, missing));
}

Rect find_content(const std::string& input, const options::Settings& settings) {
  constexpr int kSamples = 8;
  media::ReaderOptions options = file_reader_options(settings);
  options.most_rate = 1;
  media::Reader reader(input, options);
  const double duration = reader.info().duration.value_or(0);
  models::BarFinder bars;
  for (int sample = 0; sample < kSamples; ++sample) {
    if (sample > 0 && duration > kSamples) {
      options.start = settings.start + duration * sample / kSamples;
      try {
        reader = media::Reader(input, options);
      } catch (const Error&) {
        break;  // The picture ends before the time that the file states.
      }
    }
    const std::optional<media::Frame> frame = reader.read();
    if (!frame) break;
    bars.add(frame->buffer.picture);
  }
  return bars.content();
}

}  // namespace

std::shared_ptr<Reframing> describe_reframing(const Job& job, const options::Settings& settings,
                                              bool needs_few_frames) {
  if (settings.product != options::Product::reframed) return nullptr;
  const bool others_hold_pictures = job.pixels || settings.serve || !job.sinks.empty();
  const bool reads_twice = !settings.look_ahead && !settings.realtime && job.given_path.empty() &&
                           !others_hold_pictures && !needs_few_frames && is_on_disk(job.input);
  return std::make_shared<Reframing>(Reframing{
      .aspect = settings.crop_aspect(),
      .layout = settings.layout == options::LayoutChoice::automatic
                    ? std::nullopt
                    : std::optional(static_cast<models::Layout>(settings.layout)),
      .keeps_objects = settings.keep_objects,
      .look_ahead = settings.look_ahead.value_or(reads_twice ? kFileLookAhead : kStreamLookAhead),
      .reads_twice = reads_twice,
      .has_given_path = !job.given_path.empty()});
}

void prepare_reframing(Reframing& reframing, const std::string& input,
                       const std::string& given_path, const options::Settings& settings) {
  if (reframing.has_given_path) reframing.given_path = options::read_path_file(given_path);
  if (!settings.trim_bars) return;
  std::error_code missing;
  const media::Locator locator = media::locate_input(input);
  const bool is_missing =
      locator.kind == media::LocatorKind::file && !std::filesystem::exists(locator.text, missing);
  if (!is_on_disk(input) && !is_missing) {
    throw Error("--trim-bars looks through the whole input first, so it needs a file on disk");
  }
  const Rect area = reframing.content.emplace(find_content(input, settings));
  log::info("{}: the picture is {}x{} at {},{}", locator.display(), area.width, area.height, area.x,
            area.y);
}

}  // namespace pulvinar::stream
