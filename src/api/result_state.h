#pragma once

#include <array>
#include <memory>
#include <optional>

#include "api/access.h"
#include "pulvinar/result.h"

namespace pulvinar::api {

/// What a frame's views show.
struct Heat {
  /// Static, dynamic and fused. Those that were not asked for are empty.
  std::array<models::Grid, 3> panel;
  std::size_t chosen = 0;  ///< The one of the option "pathway".

  static std::size_t place_of(models::Pathway pathway) {
    if (pathway == models::Pathway::static_only) return 0;
    return pathway == models::Pathway::dynamic_only ? 1 : 2;
  }
};

}  // namespace pulvinar::api

struct pulvinar::Region::State {
  models::Region region;
};

struct pulvinar::Result::State {
  stream::Record record;
  std::shared_ptr<const models::Grid> map;
  std::optional<RgbPictures> pixels{};
  std::optional<api::Heat> heat{};  ///< A Pipeline draws for itself.
  models::Layers layers{};          ///< Where the frame was, for frames of...
  PictureFormat layers_format{};    ///< ...this format.
  std::optional<int> cuda_device{};
  std::shared_ptr<const float> cuda_map{};
};

namespace pulvinar::api {

/// `count` pictures, from the one in `first` on.
RgbPictures rgb_pictures(const stream::Resident<devices::PlaneBatch<std::uint8_t>>& first,
                         int count);

/// What every result has. The frame has kMap, and `pixels` if that is set.
Access::State<Result> result_state(stream::Record record, const stream::FrameContext& frame,
                                   const std::optional<stream::RgbSlot>& pixels);

}  // namespace pulvinar::api
