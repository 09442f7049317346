#pragma once

#include <vector>

#include "kernels/hmax/patch.h"
#include "models/files/safetensors.h"

namespace pulvinar::models::hmax {

using kernels::hmax::Patch;
using kernels::hmax::Variant;

/// The pieces of C1 with which HMAX compares every picture.
struct Dictionary {
  static constexpr int kMostPatches = 65'536;

  Variant variant = Variant::base;
  std::vector<Patch> patches;  ///< At least one.
};

/// See docs/formats.md for the format.
TensorFile store_dictionary(const Dictionary& dictionary);

/// Throws Error with the cause alone, whatever `file` holds.
Dictionary open_dictionary(const TensorFile& file);

}  // namespace pulvinar::models::hmax
