#include "stream/outputs/attention.h"

#include <algorithm>
#include <cstddef>
#include <utility>

namespace pulvinar::stream {

Attention::Attention(const Needs& needs, Size picture)
    : tracked_(needs.pathway), shown_(needs.shown()), tracker_(picture), heat_(shown_.size()) {
  for (const Pathway pathway : shown_) gains_.emplace_back(pathway);
}

const models::Grid* Attention::tracked_heat() const {
  const auto found = std::ranges::find(shown_, tracked_);
  return found == shown_.end() ? nullptr : &heat_[found - shown_.begin()];
}

void Attention::update(const Analysis& analysis, double time) {
  if (std::exchange(time_, time) == time) return;
  for (std::size_t index = 0; index < shown_.size(); ++index) {
    heat_[index] = gains_[index].update(analysis.summaries[shown_[index]], time, analysis.cut);
    if (shown_[index] == tracked_) regions_ = tracker_.update(heat_[index], time, analysis.cut);
  }
}

}  // namespace pulvinar::stream
