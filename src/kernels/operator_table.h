#pragma once

#include "kernels/chirplet/row_fft.h"
#include "kernels/edges/canny.h"
#include "kernels/lines/line_transforms.h"
#include "kernels/peaks/peaks.h"
#include "kernels/pixels/tiles.h"
#include "kernels/products/similarities.h"
#include "kernels/stereo/paths.h"
#include "kernels/sweep/sweep.h"

namespace pulvinar::kernels {

/// One back end's kernels for the vision operators. They need no plans, so most are plain functions
/// that enqueue their work.
struct OperatorTable {
  decltype(&cpu::sweep) sweep;
  decltype(&cpu::trace_edges) trace_edges;
  decltype(&cpu::cast_votes) cast_votes;
  decltype(&cpu::sum_slants) sum_slants;
  decltype(&cpu::pick_peaks) pick_peaks;
  decltype(&cpu::compare_vectors) compare_vectors;
  decltype(&cpu::follow_paths) follow_paths;
  decltype(&cpu::make_row_fft) make_row_fft;
  decltype(&cpu::for_tiles) for_tiles = nullptr;  ///< Null where whole pictures go faster.
};

}  // namespace pulvinar::kernels
