#pragma once

#include <optional>
#include <span>

#include "models/hmax/dictionary.h"
#include "models/recognition/family.h"

namespace pulvinar::models::hmax {

/// Samples `count` patches from the C1 of `examples`. Each one's picture, side, level and position
/// are drawn in turn, uniformly among those that fit. Empty if the training is stopped.
std::optional<Dictionary> sample_dictionary(Variant variant, int count,
                                            std::span<const Example> examples,
                                            const Training& training);

}  // namespace pulvinar::models::hmax
