#pragma once

#include <cstdint>
#include <vector>

#include "kernels/scale/resample_rule.h"
#include "models/reframe/framing.h"

/// Draws reframed pictures. `Sample` is std::uint8_t or std::uint16_t.
namespace pulvinar::models {

/// The work space of a composition: planes of this size and count, on the pictures' device.
inline constexpr Size kBackdropSize{64, 64};
inline constexpr int kBackdropPlanes = 6;

/// The steps that fill `target`, of any size, with what `framing` shows of `source`. Any device can
/// run them, in their order.
template <class Sample>
std::vector<kernels::Resampling<Sample>> composition(const kernels::Components<Sample>& source,
                                                     const Framing& framing,
                                                     const CropGeometry& geometry,
                                                     const kernels::Components<Sample>& target,
                                                     Sample* work_space);

/// Copies `source` to `target`, which is of its size, with what `framing` shows outlined, and the
/// rest dimmed. Both are on the host.
template <class Sample>
void preview(const kernels::Components<Sample>& source, const Framing& framing,
             const kernels::Components<Sample>& target);

}  // namespace pulvinar::models
