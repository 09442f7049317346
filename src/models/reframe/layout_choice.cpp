#include "models/reframe/layout_choice.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

namespace pulvinar::models {
namespace {

/// In shares of the picture.
struct Subject {
  Point peak;
  float attention = 0;
  float prominence = 0;
};

/// The three that stand out most over a shot, the strongest first. One that moves about does not.
std::array<Subject, 3> steady_subjects(ComingCues coming) {
  constexpr float kReach = 0.08F;
  constexpr float kRipple = 0.3F;
  const auto count = static_cast<int>(coming.front()->columns.size());
  std::vector<float> shares(count);
  for (const Cues* cues : coming) {
    for (int x = 0; x < count; ++x)
      shares[x] += cues->columns[x] / static_cast<float>(coming.size());
  }
  std::vector<float> above = prominences(shares, kRipple);
  const auto reach = static_cast<int>(kReach * static_cast<float>(count));
  std::array<Subject, 3> subjects{};
  for (Subject& subject : subjects) {
    const auto column = static_cast<int>(std::ranges::max_element(above) - above.begin());
    for (int x = std::max(0, column - reach); x <= std::min(count - 1, column + reach); ++x) {
      subject.attention += shares[x];
      subject.prominence += above[x];
    }
    std::fill(above.begin() + std::max(0, column - 2 * reach),
              above.begin() + std::min(count, column + 2 * reach + 1), 0.0F);
    std::vector<float> rows;
    for (const Cues* cues : coming) rows.push_back(cues->peak_rows[column]);
    const auto median = rows.begin() + std::ssize(rows) / 2;
    std::ranges::nth_element(rows, median);
    subject.peak = {(static_cast<float>(column) + 0.5F) / static_cast<float>(count), *median};
  }
  return subjects;
}

/// As wide as it can be without showing the other subject's head.
Pane pane_for(Point peak, double gap, const CropGeometry& geometry) {
  constexpr double kWidthPerGap = 1.3;
  constexpr double kNarrowest = 0.3;   // Of the picture. Less would be enlarged too much.
  constexpr double kPeakHeight = 0.4;  // From the pane's top.
  const Size picture = geometry.picture;
  const double widest = std::min(0.5, std::max(kNarrowest, kWidthPerGap * gap));
  const Size size = geometry.pane_size(widest * picture.width);
  peak.y += static_cast<float>((0.5 - kPeakHeight) * size.height / picture.height);
  return {geometry.centre_of(geometry.crop_around(peak, size)),
          static_cast<float>(size.width) / static_cast<float>(picture.width)};
}

}  // namespace

bool needs_whole_picture(ComingCues coming, bool is_whole_now) {
  const auto graphics = std::ranges::count(coming, Content::wide_graphics, &Cues::content);
  const auto footage =
      std::ssize(coming) - graphics - std::ranges::count(coming, Content::neutral, &Cues::content);
  return is_whole_now ? graphics > 0 || footage == 0 : graphics > footage;
}

std::optional<SplitScreen> find_split_screen(ComingCues coming, const CropGeometry& geometry) {
  constexpr float kLeastAttention = 0.1F;
  constexpr float kNeededAttention = 0.2F;
  constexpr float kNeededProminence = 0.03F;
  constexpr double kGapInOneCrop = 0.7;  // Of its width.
  auto [first, second, third] = steady_subjects(coming);
  const float weaker = std::min(first.attention, second.attention);
  if (second.prominence <= 0 || weaker < kLeastAttention) return std::nullopt;
  const double gap = std::abs(first.peak.x - second.peak.x);
  const bool is_needed = weaker >= kNeededAttention && second.prominence >= kNeededProminence &&
                         third.prominence < second.prominence / 3 &&
                         gap * geometry.picture.width > kGapInOneCrop * geometry.crop.width;
  if (first.peak.x > second.peak.x) std::swap(first, second);
  return SplitScreen{{pane_for(first.peak, gap, geometry), pane_for(second.peak, gap, geometry)},
                     is_needed};
}

}  // namespace pulvinar::models
