#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "core/error.h"
#include "media/reader.h"
#include "media/writer.h"
#include "support/clips.h"
#include "support/scratch_folder.h"

namespace pulvinar::media {

using test::decode_frames;
using test::ffmpeg;
using test::make_clip;
using test::probe_frame_times;
using test::probe_tracks;
using testing::HasSubstr;

class MediaTest : public testing::Test {
 protected:
  std::string at(std::string_view name) { return folder_ / name; }
  [[nodiscard]] std::ptrdiff_t file_count() const;

 private:
  test::ScratchFolder folder_;
};

/// All that a Reader gives.
struct Reading {
  VideoInfo info;
  std::vector<Frame> frames;
  Damage damage;

  [[nodiscard]] std::vector<double> times() const;
};

Reading read_all(Reader& reader);
Reading read_all(const std::string& input, const ReaderOptions& options = {});

/// From a Reader straight to a Writer, with the passthrough packets. Returns `output`.
std::string transcode(const std::string& input, const std::string& output,
                      ReaderOptions reading = {}, const EncoderOptions& writing = {});

/// A plane's samples, packed.
std::string bytes_of(ImageView<std::uint8_t> plane, int step = 1);

/// Luma, Cb and Cr, packed, of a picture in the host's memory.
std::string bytes_of(const Picture& picture);

devices::PictureBuffer flat_picture(const PictureFormat& format, int luma, int cb, int cr);

/// Between bytes. Infinite if the lengths differ.
double mean_difference(const std::string& first, const std::string& second);

/// Between two videos as FFmpeg shows them, in RGB and shrunk.
double difference_as_shown(const std::string& first, const std::string& second);

/// Times from `first`, `step` apart.
std::vector<double> steps(int count, double step, double first = 0);

inline auto are_near(const std::vector<double>& times, double tolerance = 1e-3) {
  return testing::Pointwise(testing::DoubleNear(tolerance), times);
}

template <class Exception = Error>
auto fails_with(const std::string& words) {
  return testing::ThrowsMessage<Exception>(HasSubstr(words));
}

}  // namespace pulvinar::media
