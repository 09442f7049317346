#pragma once

#include <memory>
#include <string>

#include "cli/command.h"
#include "cli/json_report.h"
#include "media/reader.h"
#include "media/writer.h"
#include "stream/jobs/operator_session.h"

namespace pulvinar::cli {

/// The inputs and the output of a command that makes one result of a few files, and the session
/// that works on them, on the first of the devices.
class OperatorFiles {
 public:
  /// `endings` are those that `--output` may have, besides a picture's. Throws UsageError if it
  /// has another or is an input, and Error if it exists and may not be replaced.
  OperatorFiles(const Arguments& arguments, std::initializer_list<std::string_view> endings);

  [[nodiscard]] operators::DeviceContext& context() { return session_.context(); }
  [[nodiscard]] devices::Device& device() const { return session_.device(); }

  /// Empty if there is none.
  [[nodiscard]] const std::string& output() const { return output_; }
  [[nodiscard]] bool wants_picture() const;

  /// Pictures that are written later have the pixel shape and the rate of the last that was opened.
  media::Reader open(const std::string& input);

  /// An image on the device. Of a video it is the first frame, with a warning.
  devices::PictureBuffer read(const std::string& input);
  devices::PictureBuffer to_device(const media::Frame& frame);

  [[nodiscard]] media::Writer make_writer(const PictureFormat& format) const;

  /// To the output. The picture is on the device.
  void write(const devices::PictureBuffer& picture);
  void write(std::string_view bytes) const;

  /// With the pixel shape and the rate of `tracks`, which may be null.
  void write_from_host(const devices::PictureBuffer& picture,
                       std::shared_ptr<const media::Tracks> tracks) const;

  /// As JSON to the output, if that ends in .json. To standard output as JSON or as `text`.
  void report(std::string_view json, std::string_view text) const;

 private:
  const Arguments& arguments_;
  std::string output_;
  stream::OperatorSession session_;
  std::shared_ptr<const media::Tracks> tracks_;
};

/// The options that OperatorFiles reads, besides the flag "output".
std::vector<const options::Option*> operator_options();

}  // namespace pulvinar::cli
