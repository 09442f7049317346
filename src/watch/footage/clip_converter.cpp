#include "watch/footage/clip_converter.h"

#include <utility>

#include "core/log.h"
#include "media/reader.h"
#include "media/writer.h"

namespace pulvinar::watch {
namespace {

void transcode(const std::filesystem::path& original, const std::filesystem::path& target,
               const std::stop_token& stop) {
  media::ReaderOptions reading;
  reading.threads = 1;
  reading.passthrough = true;
  reading.stop = stop;
  media::Reader reader(original.string(), reading);

  media::EncoderOptions encoding;
  encoding.codec = "h264";
  encoding.threads = 1;
  encoding.overwrite = true;
  media::Writer writer(target.string(), reader.tracks(), reader.info().format, encoding);
  while (const std::optional<media::Frame> frame = reader.read()) {
    writer.write(frame->buffer, *frame);
  }
  if (stop.stop_requested()) throw Error("the program is ending");
  writer.finish(reader.trailing_passthrough());
  writer.commit();
}

void warn_unconverted(const std::filesystem::path& clip, std::string_view cause) {
  log::warning("{} is not converted for browsers: {}", unconverted_name(clip).string(), cause);
}

}  // namespace

ClipConverter::~ClipConverter() {
  worker_.wait(std::chrono::seconds(10));
  stop_.request_stop();
}

void ClipConverter::convert(std::filesystem::path clip, Archive& archive, std::string camera) {
  constexpr std::size_t kMostWaiting = 32;
  if (worker_.backlog() >= kMostWaiting) {
    return warn_unconverted(clip, "too many clips wait; set the camera to H.264");
  }
  worker_.post(
      [clip = std::move(clip), &archive, camera = std::move(camera), stop = stop_.get_token()] {
        try {
          const Archive::Entry original(archive, unconverted_name(clip), camera);
          const Archive::Entry converted(archive, clip, camera);
          transcode(original.path(), clip, stop);
          std::filesystem::remove(original.path());
        } catch (const Error& error) {
          warn_unconverted(clip, error.what());
        }
      });
}

}  // namespace pulvinar::watch
