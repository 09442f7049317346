#include "models/detection/window_planner.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace pulvinar::models {
namespace {

// Worth is counted in tracks whose doubt is settled.
constexpr float kLeastWorth = 0.25F;

/// Seconds after which time alone makes the whole picture worth a look, and each finer level.
constexpr float kSweepSeconds = 5;
constexpr float kFineSweepSeconds = 100;

/// Starts of windows that overlap by three quarters, from one end to the other.
std::vector<int> window_starts(int window, int length) {
  const int steps = ceil_div(4 * (length - window), window);
  std::vector<int> starts{0};
  for (int step = 1; step <= steps; ++step) starts.push_back((length - window) * step / steps);
  return starts;
}

/// A table whose entry (x, y) is the sum of the cells above and to the left.
Grid summed_area(const Grid& grid) {
  Grid sums({grid.size.width + 1, grid.size.height + 1});
  for (int y = 0; y < grid.size.height; ++y) {
    float row = 0;
    for (int x = 0; x < grid.size.width; ++x) {
      row += grid.view()(x, y);
      sums.view()(x + 1, y + 1) = sums.view()(x + 1, y) + row;
    }
  }
  return sums;
}

}  // namespace

WindowPlanner::WindowPlanner(Size picture, Ratio pixel_aspect, Size input) : picture_(picture) {
  constexpr double kCellsAlong = 48;
  constexpr double kZoomStep = 1.5;
  constexpr double kMostScale = 1.25;  // Enlarging further shows a detector nothing more.
  constexpr std::size_t kMostLevels = 7;
  const double width = picture.width * pixel_aspect.value();
  const double cell = std::max<double>(width, picture.height) / kCellsAlong;
  grid_ = {static_cast<int>(std::ceil(width / cell)),
           static_cast<int>(std::ceil(picture.height / cell))};
  double scale = std::min(input.width / width, 1.0 * input.height / picture.height);
  do {
    const auto side = [&](double length, int most) {
      return std::clamp(static_cast<int>(std::ceil(length / scale)), 1, most);
    };
    const Size window{side(input.width / pixel_aspect.value(), picture.width),
                      side(input.height, picture.height)};
    levels_.push_back({window, static_cast<float>(scale), Grid(grid_), Grid(grid_)});
    scale *= kZoomStep;
  } while (scale <= kMostScale && levels_.size() < kMostLevels);
  start_shot();
}

/// The whole picture comes first. The finer levels follow, if the budget has room for them.
void WindowPlanner::start_shot() {
  usual_heat_ = Grid(grid_);
  for (Level& level : levels_) {
    const float windows = static_cast<float>(picture_.area()) / level.window.area();
    const float worth = &level == &levels_.front() ? 100 : 1.5F * kLeastWorth * windows;
    std::ranges::fill(level.attention.cells, 0);
    std::ranges::fill(level.neglect.cells, worth / grid_.area());
  }
}

/// Motion, or heat that is new, which counts for little on a known object. Its sum is at most 1.
Grid WindowPlanner::unexplained_heat(const FrameMotion& motion, const Grid& heat,
                                     std::span<const TrackUncertainty> tracks, float seconds) {
  constexpr float kHabituationSeconds = 2;
  constexpr float kOnTrack = 0.2F;
  constexpr float kFullCells = 3;
  const float habituation = 1 - std::exp(-seconds / kHabituationSeconds);
  Grid found(grid_);
  for (int y = 0; y < grid_.height; ++y) {
    for (int x = 0; x < grid_.width; ++x) {
      const Point middle{(x + 0.5F) * picture_.width / grid_.width,
                         (y + 0.5F) * picture_.height / grid_.height};
      float hottest = 0;
      const auto span_of = [](int index, int from, int to) {
        return std::pair(index * to / from, ceil_div((index + 1) * to, from));
      };
      const auto [left, right] = span_of(x, grid_.width, heat.size.width);
      const auto [top, bottom] = span_of(y, grid_.height, heat.size.height);
      for (int row = top; row < bottom; ++row) {
        hottest =
            std::max(hottest, *std::max_element(&heat.view()(left, row), &heat.view()(right, row)));
      }
      float& usual = usual_heat_.view()(x, y);
      float& cell = found.view()(x, y) = std::max(motion.activity(middle), hottest - usual);
      usual += habituation * (hottest - usual);
      const auto covers = [&](const TrackUncertainty& track) {
        const Box& box = track.box;
        return middle.x > box.left && middle.x < box.right && middle.y > box.top &&
               middle.y < box.bottom;
      };
      if (cell > 0) cell *= cell * (std::ranges::any_of(tracks, covers) ? kOnTrack : 1);
    }
  }
  const float total = std::max(std::reduce(found.cells.begin(), found.cells.end()), kFullCells);
  for (float& cell : found.cells) cell /= total;
  return found;
}

void WindowPlanner::observe(const TrackerStep& step, const Grid& heat,
                            std::span<const TrackUncertainty> tracks) {
  constexpr float kWorthPerSecond = 3;
  constexpr float kFineShare = 0.3F;
  constexpr float kFadingSeconds = 2;
  if (step.cut) start_shot();
  const auto seconds = static_cast<float>(time_ ? std::max(step.time - *time_, 0.0) : 0.1);
  time_ = step.time;
  const Grid drawn = unexplained_heat(*step.motion, heat, tracks, seconds);
  const float kept = std::exp(-seconds / kFadingSeconds);
  for (Level& level : levels_) {
    const bool is_whole = &level == &levels_.front();
    const float gain = kWorthPerSecond * (is_whole ? 1 : kFineShare) * kFadingSeconds * (1 - kept);
    const float windows = static_cast<float>(picture_.area()) / level.window.area();
    const float sweep = is_whole ? 1 / kSweepSeconds : windows / kFineSweepSeconds;
    const float neglect = kLeastWorth * sweep * seconds / grid_.area();
    for (std::size_t cell = 0; cell < drawn.cells.size(); ++cell) {
      level.attention.cells[cell] = kept * level.attention.cells[cell] + gain * drawn.cells[cell];
      level.neglect.cells[cell] += neglect;
    }
  }
}

/// Those well inside it: a thing at a window's side is cut.
Rect WindowPlanner::cells_in(Rect window) const {
  const auto span_of = [](int start, int size, int length, int cells) {
    const int margin = size / 16;
    const int first = start == 0 ? 0 : ((start + margin) * cells + length / 2) / length;
    const int end =
        start + size == length ? cells : ((start + size - margin) * cells + length / 2) / length;
    return std::pair(first, end - first);
  };
  const auto [x, width] = span_of(window.x, window.width, picture_.width, grid_.width);
  const auto [y, height] = span_of(window.y, window.height, picture_.height, grid_.height);
  return {x, y, width, height};
}

float WindowPlanner::settled_share(const Box& box, Rect window, float scale) const {
  const float margin = 0.4F * box.side();
  const Box room = Box::around(box.centre(), box.width() + margin, box.height() + margin);
  return room.share_within(open_bounds(window, picture_)) > 0.99F ? legibility(box, scale) : 0;
}

WindowPlanner::Choice WindowPlanner::best_of(std::size_t level, const Grid& sums,
                                             std::span<const TrackUncertainty> tracks) const {
  const Size size = levels_[level].window;
  const std::vector<int> lefts = window_starts(size.width, picture_.width);
  const ImageView<const float> sum = sums.view();
  Choice best;
  for (const int top : window_starts(size.height, picture_.height)) {
    for (const int left : lefts) {
      const Rect window{left, top, size.width, size.height};
      const auto [x, y, width, height] = cells_in(window);
      float worth = sum(x + width, y + height) - sum(x, y + height) - sum(x + width, y) + sum(x, y);
      for (const auto& [box, doubt] : tracks) {
        worth += doubt * settled_share(box, window, levels_[level].scale);
      }
      if (worth > best.worth) best = {worth, level, window};
    }
  }
  return best;
}

std::optional<Rect> WindowPlanner::next_window(std::span<TrackUncertainty> tracks) {
  Choice best;
  Grid unseen(grid_);
  for (std::size_t index = 0; index < levels_.size(); ++index) {
    const Level& level = levels_[index];
    for (std::size_t cell = 0; cell < unseen.cells.size(); ++cell) {
      unseen.cells[cell] += level.attention.cells[cell] + level.neglect.cells[cell];
    }
    const Choice choice = best_of(index, summed_area(unseen), tracks);
    if (choice.worth > best.worth) best = choice;
  }
  if (best.worth < kLeastWorth) return std::nullopt;

  const Rect cells = cells_in(best.window);
  for (Level& level : std::span(levels_).first(best.level + 1)) {
    for (int y = cells.y; y < cells.y + cells.height; ++y) {
      std::fill_n(&level.attention.view()(cells.x, y), cells.width, 0);
      std::fill_n(&level.neglect.view()(cells.x, y), cells.width, 0);
    }
  }
  for (auto& [box, doubt] : tracks) {
    doubt *= 1 - settled_share(box, best.window, levels_[best.level].scale);
  }
  return best.window;
}

}  // namespace pulvinar::models
