#pragma once

#include <cstdint>

#include "core/image_view.h"

namespace pulvinar::kernels::cpu {

/// Turns into edges the weak pixels of rows `first` to `end` that touch an edge, and all the weak
/// ones that are joined to those. It looks at nothing outside `classes`.
void grow_edges(ImageView<std::uint8_t> classes, int first, int end);

}  // namespace pulvinar::kernels::cpu
