#pragma once

#include <algorithm>
#include <span>
#include <type_traits>
#include <vector>

#include "kernels/novelty/learning_rules.h"
#include "kernels/novelty/scene_rules.h"

/// The order of the background subtractor's rules, for both back ends. `apply(step, extent)` makes
/// the step's rule from a frame, and calls it at each place of the extent: in any order, and all
/// before the next step.
///
/// A rule that has a `kReach` shares nothing that it writes with other places, and may be
/// vectorised. One that has `kReadsOnlySums` has a short row of places, uses no plane of the
/// workspace, and leaves the sums as they are.
namespace pulvinar::kernels::novelty {

template <class Rule>
using Step = std::type_identity<Rule>;

inline CellSource source_of(Planes<const float> luma, Planes<const float> color,
                            Planes<std::uint8_t> cells, int frame) {
  return {luma[frame], color.slice(2 * frame, 2), cells.slice(kCellPlanes * frame, kCellPlanes)};
}

/// The indices of a batch's frames, in one list for each stream.
inline std::vector<std::vector<int>> frames_by_stream(std::span<const BackgroundSlot> slots) {
  std::vector<std::vector<int>> streams;
  for (int i = 0; i < std::ssize(slots); ++i) {
    const auto is_own = [&](const auto& each) { return slots[each[0]].memory == slots[i].memory; };
    const auto own = std::find_if(streams.begin(), streams.end(), is_own);
    (own == streams.end() ? streams.emplace_back() : *own).push_back(i);
  }
  return streams;
}

template <class Apply>
void make_cells(Size grid, const Apply& apply) {
  apply(Step<AverageLuma>{}, grid);
  apply(Step<SampleColor>{}, grid);
  apply(Step<FindSlopes>{}, grid);
}

/// `any_first` says that some frame is its stream's first.
template <class Apply>
void subtract_background(Size analysis, bool any_first, const Apply& apply) {
  constexpr Size kOnce{1, 1};
  constexpr Size kLattice{kSamplesAcross, kSamplesAcross};
  const Size grid = cell_grid(analysis);
  if (any_first) apply(Step<ClearState>{}, grid);
  apply(Step<ClearSums>{}, Size{kSumWords, 1});

  apply(Step<DescribeBackground>{}, grid);
  apply(Step<MatchNearShifts>{}, Size{MatchNearShifts::kColumns, kMatchedRuns});
  apply(Step<MatchFarShifts>{}, Size{kShifts, kMatchedRuns});
  apply(Step<ChooseShift>{}, kOnce);
  apply(Step<AlignFrame>{}, grid);

  apply(Step<SampleLighting>{}, kLattice);
  apply(Step<FindTonePoints>{}, Size{kToneBins, 1});
  apply(Step<FitLighting>{}, Size{kToneBins + 1, 1});

  apply(Step<Predict>{}, grid);
  apply(Step<Compare>{}, grid);
  apply(Step<SampleChanges>{}, kLattice);
  apply(Step<GatherEvidence>{}, grid);
  apply(Step<FindForeground>{}, grid);

  apply(Step<JoinCells>{}, grid);
  apply(Step<SumComponents>{}, grid);

  apply(Step<UpdateScene>{}, kOnce);
  apply(Step<ClassifyCells>{}, grid);
  apply(Step<Learn>{}, grid);
  apply(Step<WriteMap>{}, Size{grid.width, analysis.height});
}

}  // namespace pulvinar::kernels::novelty
