#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "media/coded.h"
#include "models/labels/updatable_recogniser.h"
#include "stream/engine/sink.h"
#include "stream/sinks/mqtt_address.h"
#include "stream/sinks/record_format.h"

namespace pulvinar::stream {

struct SinkSetup;

/// An operator that a caller supplies. It runs after those of the option "stages".
struct CustomOperator {
  std::string key;

  /// The record format is that of the findings before it.
  std::function<Operator(const OperatorSetup&, const RecordFormat&)> build;
};

/// One input, and where its results go. An output that is empty is not made.
struct Job {
  std::string input;
  std::string name;  ///< For messages and metrics: it holds no password.
  std::string video_output;
  std::string meta_output;
  std::string maps_output;
  std::string events_output{};
  int stream = 0;  ///< The `stream` of its records: its place among the inputs, skipped ones too.
  std::string path_output{};
  std::string given_path{};  ///< The file of a crop's path to follow.

  /// Is lent each frame's map, in order, on the stream's thread. What it throws fails the job.
  std::function<void(ImageView<const float>)> on_map{};

  /// The same with the frame's record. The frame also has kMap, and `pixels` if that is set.
  std::function<void(Record, const FrameContext&)> on_record{};
  std::optional<RgbSlot> pixels{};  ///< kRgb or kHostRgb.

  /// Names the regions, in place of the settings' file.
  std::shared_ptr<models::UpdatableRecogniser> recogniser{};

  std::vector<CustomOperator> operators{};

  /// Each describes one more sink, which follows those of the outputs.
  std::vector<std::function<SinkDescriptor(const SinkSetup&)>> sinks{};

  media::PacketTap tap{};  ///< Gets the input's own packets, with its sound.

  /// Those that no other job may write to: all but a broker.
  [[nodiscard]] std::vector<std::string> own_outputs() const {
    return {video_output, meta_output, maps_output, events_file(), path_output};
  }
  [[nodiscard]] std::string events_file() const {
    return is_mqtt_address(events_output) ? "" : events_output;
  }
};

}  // namespace pulvinar::stream
