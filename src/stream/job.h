#pragma once

#include <functional>
#include <memory>
#include <string>

#include "core/image_view.h"
#include "stream/sinks/record.h"

namespace pulvinar::models {
class UpdatableRecogniser;
}

namespace pulvinar::stream {

/// One input, and where its results go. An output that is empty is not made.
struct Job {
  std::string input;
  std::string name;  ///< For messages and metrics: it holds no password.
  std::string video_output;
  std::string meta_output;
  std::string maps_output;
  int stream = 0;  ///< The `stream` of its records: its place among the inputs, skipped ones too.

  /// Is lent each frame's map, in order, on the job's thread. What it throws fails the job.
  std::function<void(ImageView<const float>)> on_map{};

  /// The same with the frame's record, for which the regions must be found.
  std::function<void(Record, ImageView<const float>)> on_record{};

  /// Names the regions, in place of the settings' file. The jobs of a run all have the same.
  std::shared_ptr<models::UpdatableRecogniser> recogniser{};
};

}  // namespace pulvinar::stream
