#pragma once

#include <cstdint>

#include "kernels/scale/resample_rule.h"
#include "models/reframe/framing.h"

/// Draws reframed pictures on the host. `Sample` is std::uint8_t or std::uint16_t.
namespace pulvinar::models {

/// Fills `target`, of any size, with what `framing` shows of `source`.
template <class Sample>
void compose(const kernels::Components<Sample>& source, const Framing& framing,
             const CropGeometry& geometry, const kernels::Components<Sample>& target);

/// Copies `source` to `target`, which is of its size, with what `framing` shows outlined, and the
/// rest dimmed.
template <class Sample>
void preview(const kernels::Components<Sample>& source, const Framing& framing,
             const kernels::Components<Sample>& target);

}  // namespace pulvinar::models
