#include "models/view/label_overlay.h"

#include <algorithm>
#include <cmath>

#include "core/text.h"
#include "models/view/marks.h"
#include "models/view/palette.h"

namespace pulvinar::models {
namespace {

constexpr int kLeastTextHeight = 11;
constexpr double kTextHeightsPerPicture = 50;
constexpr int kLongestTagInHeights = 20;
constexpr std::size_t kLongestNameBytes = 400;
constexpr std::size_t kMostTagsKept = 256;

TextBitmap rasterise_name(const std::string& name, int height, int most_width) {
  const std::string line = printable(name).substr(0, kLongestNameBytes);
  const std::string text = line.substr(0, utf8_prefix(line));
  if (auto bitmap = rasterise_system_font(text, height, most_width)) return std::move(*bitmap);
  return rasterise_builtin_font(text, (height + 5) / 10, most_width);
}

bool intersect(Rect a, Rect b) {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

/// Above a box's corner, or else below it, as near as is free.
Rect place_tag(Size tag, int left, int top, Size picture, std::span<const Rect> taken) {
  const int gap = tag.height / 8;
  const auto at = [&](int y) {
    return Rect{std::max(std::min(left, picture.width - tag.width), 0),
                std::max(std::min(y, picture.height - tag.height), 0), tag.width, tag.height};
  };
  const auto is_free = [&](Rect place) {
    return std::ranges::none_of(taken, [&](Rect other) { return intersect(place, other); });
  };
  const int above = top - gap - tag.height;
  if (above >= 0 && is_free(at(above))) return at(above);
  for (int y = top + 2 * gap; y < picture.height; y += tag.height) {
    if (is_free(at(y))) return at(y);
  }
  return at(above);
}

}  // namespace

LabelOverlay::LabelOverlay(const PictureFormat& format, int reduction, double opacity)
    : format_(format), reduction_(reduction), opacity_(opacity) {
  format_.size = format.size.decimated(reduction);
}

const std::vector<kernels::Mark>& LabelOverlay::tag_of(const std::string& name) {
  if (const auto found = tags_.find(name); found != tags_.end()) return found->second;
  if (tags_.size() == kMostTagsKept) tags_.clear();

  const double fitting = std::sqrt(format_.size.area()) * reduction_ / kTextHeightsPerPicture;
  const int height = std::max(static_cast<int>(fitting), kLeastTextHeight);
  const int margin = height / 4;
  const int room = std::min(format_.size.width - 2 * margin, kLongestTagInHeights * height);
  const TextBitmap bitmap = rasterise_name(name, height, std::max(room, 1));
  const Size plate{bitmap.size.width + 2 * margin,
                   std::max(bitmap.size.height + 2, height + margin)};

  // Text must stand out more than heat does, so at the usual opacity it is solid.
  std::vector<kernels::Mark> tag{
      {{0, 0, plate.width, plate.height}, to_ink(kBlack, std::min(1.1 * opacity_, 1.0), format_)}};
  add_text_bitmap(tag, bitmap, margin, (plate.height - bitmap.size.height) / 2,
                  to_ink(kWhite, std::min(1.5 * opacity_, 1.0), format_));
  return tags_[name] = std::move(tag);
}

void LabelOverlay::add(std::vector<kernels::Mark>& marks, std::span<const Region> regions) {
  if (opacity_ == 0) return;
  std::vector<const Region*> named;
  for (const Region& region : regions) {
    if (!region.label.empty()) named.push_back(&region);
  }
  // By id, since sorting by score would make labels swap.
  std::ranges::sort(named, {}, &Region::id);

  std::vector<Rect> taken;
  for (const Region* region : named) {
    const std::vector<kernels::Mark>& tag = tag_of(region->label);
    const Size size{tag.front().area.width, tag.front().area.height};
    const Rect& box = region->box;
    taken.push_back(place_tag(size, box.x / reduction_, box.y / reduction_, format_.size, taken));
    for (kernels::Mark mark : tag) {
      mark.area.x += taken.back().x;
      mark.area.y += taken.back().y;
      marks.push_back(mark);
    }
  }
}

}  // namespace pulvinar::models
