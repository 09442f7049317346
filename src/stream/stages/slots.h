#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "models/reframe/framing.h"
#include "models/regions/map_summary.h"
#include "models/regions/region.h"
#include "models/view/layers.h"
#include "models/view/view.h"
#include "stream/engine/slot.h"

/// The findings that several stages and sinks share.
namespace pulvinar::stream {

using models::Pathway;

// The saliency model's inputs, at the analysis size and on its cell grid.
inline constexpr PlaneSlot<float> kLuma{"luma"};
inline constexpr PlaneSlot<float> kColor{"color"};

inline constexpr PlaneSlot<float> kAppearance{"appearance"};
inline constexpr PlaneSlot<std::uint8_t> kCutFlags{"cut flags"};
inline constexpr PlaneSlot<float> kFlow{"flow"};

constexpr PlaneSlot<float> device_map_slot(Pathway pathway) {
  return PlaneSlot<float>{"device map", static_cast<int>(pathway)};
}
constexpr Slot<models::MapSummary> summary_slot(Pathway pathway) {
  return Slot<models::MapSummary>{"summary", static_cast<int>(pathway)};
}
constexpr Slot<models::Grid> heat_slot(Pathway pathway) {
  return Slot<models::Grid>{"heat", static_cast<int>(pathway)};
}

/// Of the option "pathway", on the host.
inline constexpr Slot<std::shared_ptr<const models::Grid>> kMap{"map"};

inline constexpr Slot<bool> kCut{"cut"};  ///< A new shot starts here.

using RegionSlot = Slot<std::vector<models::Region>>;
inline constexpr RegionSlot kUnlabelledRegions{"unlabelled regions"};
inline constexpr RegionSlot kRegions{"regions"};
inline constexpr RegionSlot kUnlabelledObjects{"unlabelled objects"};
inline constexpr RegionSlot kObjects{"objects"};
inline constexpr Slot<std::vector<Rect>> kSuspectedObjects{"suspected objects"};

/// An operator's findings, as one JSON value.
using JsonSlot = Slot<std::string>;

inline constexpr Slot<models::Layers> kLayers{"layers"};  ///< Where the picture is.
inline constexpr PictureSlot kDrawing{"drawing"};
inline constexpr PictureSlot kHostDrawing{"host drawing"};

inline constexpr PictureSlot kResizedPicture{"resized picture"};
inline constexpr Slot<models::Framing> kFraming{"framing"};
inline constexpr Slot<models::Grid> kQuantiserOffsets{"quantiser offsets"};

/// One plane of packed red, green and blue, three times as wide as the picture.
using RgbSlot = PlaneSlot<std::uint8_t>;
inline constexpr RgbSlot kRgb{"rgb"};
inline constexpr RgbSlot kHostRgb{"host rgb"};

}  // namespace pulvinar::stream
