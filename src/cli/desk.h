#pragma once

#include <array>
#include <optional>
#include <string>

#include "cli/command.h"
#include "cli/json_report.h"
#include "devices/blocking_copier.h"
#include "devices/discovery.h"
#include "media/reader.h"
#include "media/writer.h"
#include "operators/device_context.h"

namespace pulvinar::cli {

/// What the commands that make one result of a few files work with: the first of the devices, and
/// the way from files to it and back.
class Desk {
 public:
  /// `endings` are those that `--output` may have, besides a picture's. Throws UsageError if it
  /// has another or is an input, and Error if it exists and may not be replaced.
  Desk(const Arguments& arguments, std::initializer_list<std::string_view> endings);

  [[nodiscard]] operators::DeviceContext& context() { return *context_; }
  [[nodiscard]] devices::Device& device() const { return *devices_.devices[0]; }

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

  /// As JSON to the output, if that ends in .json. To standard output as JSON or as `text`.
  void report(std::string_view json, std::string_view text) const;

 private:
  const Arguments& arguments_;
  std::string output_;
  devices::DeviceSet devices_;
  std::shared_ptr<devices::Device> host_;
  devices::BlockingCopier copier_;
  std::optional<operators::DeviceContext> context_;
  std::shared_ptr<const media::Tracks> tracks_;
};

/// The options that a Desk reads, besides the flag "output".
std::vector<const options::Option*> desk_options();

}  // namespace pulvinar::cli
