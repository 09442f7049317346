#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "models/reframe/path_planner.h"
#include "stream/stages/operator.h"

namespace pulvinar::stream {

inline constexpr PictureSlot kHeldPicture{"held picture"};
inline constexpr Slot<models::PathExcerpt> kPathExcerpt{"path excerpt"};

/// How one input is reframed.
struct Reframing {
  Ratio aspect;
  std::optional<models::Layout> layout{};  ///< None gives each shot its own.
  bool keeps_objects = false;
  double look_ahead = 0;  ///< Seconds.

  /// Its sink decodes the input again, so that frames wait for the plan without their pictures.
  bool reads_twice = false;

  bool has_given_path = false;

  // These are filled in before the input is opened.
  std::optional<Rect> content{};  ///< What lies between its black bars.
  std::vector<models::PathShot> given_path{};

  [[nodiscard]] models::CropGeometry geometry(const StreamFormat& format) const {
    const Size size = format.picture.size;
    return {size, content.value_or(Rect{0, 0, size.width, size.height}), format.pixel_aspect,
            aspect};
  }
};

/// kPicture -> kHeldPicture, in ordinary host memory, where no GPU's failure can lose it.
StageDescriptor hold_stage();

/// The summary of `pathway`, kCut, and more as needed -> kFraming, kPathExcerpt. `favours_motion`
/// also weighs it by the dynamic map. `with_map` says that held frames have kMap too.
std::vector<StageDescriptor> planning_stages(const std::shared_ptr<const Reframing>& reframing,
                                             Pathway pathway, bool favours_motion, bool with_map);

/// Nothing -> kFraming.
StageDescriptor given_path_stage(const std::shared_ptr<const Reframing>& reframing);

}  // namespace pulvinar::stream
