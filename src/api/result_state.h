#pragma once

#include <array>
#include <memory>
#include <optional>

#include "models/regions/grid.h"
#include "models/view/layers.h"
#include "pulvinar/result.h"
#include "stream/sinks/record.h"

namespace pulvinar::api {

/// What a frame's views show.
struct Heat {
  /// Static, dynamic and fused. Those that were not asked for are empty.
  std::array<models::Grid, 3> panel;
  std::size_t chosen = 0;  ///< The one of the option "pathway".
};

}  // namespace pulvinar::api

struct pulvinar::Region::State {
  models::Region region;
};

struct pulvinar::Result::State {
  stream::Record record;
  models::Grid map;
  std::optional<api::Heat> heat{};  ///< A Pipeline draws for itself.
  models::Layers layers{};          ///< Where the frame was, for frames of...
  PictureFormat layers_format{};    ///< ...this format.
  std::optional<int> cuda_device{};
  std::shared_ptr<const float> cuda_map{};
};
