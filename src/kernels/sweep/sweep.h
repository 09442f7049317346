#pragma once

#include <variant>

#include "kernels/chirplet/chirplet_rules.h"
#include "kernels/features/describe_rule.h"
#include "kernels/features/match_rules.h"
#include "kernels/lines/line_rules.h"
#include "kernels/pixels/color_rules.h"
#include "kernels/pixels/mosaic_rules.h"
#include "kernels/pixels/plane_rules.h"
#include "kernels/pixels/sample_rules.h"
#include "kernels/projective/consensus_rules.h"
#include "kernels/projective/descent_rules.h"
#include "kernels/scale/resample_rule.h"
#include "kernels/stereo/stereo_rules.h"

namespace pulvinar::kernels {

/// A rule is an element-wise kernel: `rule(x, y, layer)` does the work for one place, or index, of
/// a 3D grid. Places are independent, so the CPU vectorises along a row and a GPU gives each a
/// thread. Its `kCost` is the work per place, roughly, in filtered pixels.
///
/// A rule that does little per place instead has `along(y, layer)`, which finds its rows once and
/// returns a function of x. The compiler vectorises that more reliably.
using Rule = std::variant<
    ToRgb<1, 1>, ToRgb<2, 1>, ToRgb<2, 2>, ToRgb<2, kAnyStep>, FromRgb<1, 1>, FromRgb<2, 1>,
    FromRgb<2, 2>, FromRgb<2, kAnyStep>, PackRgb, Stencil, Ramp, StretchRows, StretchColumns,
    Transpose, AddToMosaic, FinishMosaic, UnpackSamples, PackSamples, AverageCells, AverageBands,
    SpreadCells, lines::FindDirections, lines::StartLines, lines::SumAlongLines, lines::FitLines,
    features::Describe, features::ChooseMatches, features::KeepBestMatches, projective::GatherPairs,
    projective::TryQuads, projective::ChooseGuess, projective::SumPairs, projective::SumPixels,
    projective::AddParts, projective::Descend, stereo::Pad, stereo::Census, stereo::Claim,
    stereo::Confirm, stereo::Fill, stereo::Median, chirplet::MakeAnalytic, chirplet::Dechirp,
    chirplet::Correlate, chirplet::TakePower, chirplet::TakeRealPart, Resample<std::uint8_t>>;

template <class Each>
concept BindsRows = requires(const Each& rule) {
  rule.along(0, 0);
};

namespace cpu {
void sweep(devices::Queue& queue, const Rule& rule, Size size, int layers);
}
namespace cuda {
void sweep(devices::Queue& queue, const Rule& rule, Size size, int layers);
}

}  // namespace pulvinar::kernels
