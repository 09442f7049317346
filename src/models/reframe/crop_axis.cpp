#include "models/reframe/crop_axis.h"

#include <algorithm>
#include <cmath>

namespace pulvinar::models {
namespace {

// How far from its peak a subject may reach, in halves of the crop. A head is wider than its peak,
// and needs room above it.
constexpr double kSubjectMargin = 0.35;
constexpr double kHeadroomMargin = 0.7;
constexpr double kCutCost = 6;

// A subject at each edge looks worse than one that is left out.
constexpr double kPairMargin = 0.4;
constexpr double kPairCost = 20;

int nearest_even(double value) {
  return 2 * static_cast<int>(std::lround(value / 2));
}

/// The weight of attention at `place`, which is -1 and 1 at the crop's edges.
double inside_weight(double place) {
  const double fourth = place * place * place * place;
  return std::max(0.0, 1 - fourth * fourth * fourth * fourth);
}

/// How likely the crop's edge cuts a subject whose peak is `depth` inside it.
double edge_cut(double depth, double inner_margin) {
  return std::max(0.0, 1 - (depth > 0 ? depth / inner_margin : -depth / kSubjectMargin));
}

/// Of the subjects near the crop's two edges.
struct EdgeCuts {
  double before = 0;
  double after = 0;

  void add(double subject, double place, double margin_before, double margin_after) {
    before += subject * edge_cut(1 + place, margin_before);
    after += subject * edge_cut(1 - place, margin_after);
  }
};

}  // namespace

CropAxis::CropAxis(const CropGeometry& geometry)
    : geometry_(geometry),
      sideways_(geometry.area.width - geometry.crop.width >=
                geometry.area.height - geometry.crop.height),
      picture_length_(sideways_ ? geometry.picture.width : geometry.picture.height),
      crop_length_(sideways_ ? geometry.crop.width : geometry.crop.height) {
  const Rect& area = geometry.area;
  const int travel = ((sideways_ ? area.width : area.height) - crop_length_) & ~1;
  const int steps = std::max(2, nearest_even(1.0 * kStopsPerPicture * travel / picture_length_));
  for (int stop = 0; stop <= steps; ++stop) {
    offsets_.push_back((sideways_ ? area.x : area.y) + nearest_even(1.0 * travel * stop / steps));
  }
}

Point CropAxis::centre_of(int stop) const {
  const Point corner{static_cast<float>(sideways_ ? offsets_[stop] : geometry_.area.x),
                     static_cast<float>(sideways_ ? geometry_.area.y : offsets_[stop])};
  return geometry_.centre_of({corner, geometry_.crop});
}

int CropAxis::stop_near(Point corner) const {
  const double offset = sideways_ ? corner.x : corner.y;
  const auto distance = [&](int each) { return std::abs(each - offset); };
  return static_cast<int>(std::ranges::min_element(offsets_, {}, distance) - offsets_.begin());
}

int CropAxis::shortest_jump() const {
  constexpr double kShareOfCrop = 0.5;
  return 1 + static_cast<int>(kShareOfCrop * kStopsPerPicture * crop_length_ / picture_length_);
}

Gains CropAxis::gains(const Cues& cues, std::span<const Rect> objects) const {
  constexpr double kObjectsWeight = 2;
  constexpr float kRipple = 0.5F;  // Hardly anything but a face stands out more.
  const std::vector<float>& shares = sideways_ ? cues.columns : cues.rows;
  const std::vector<float> subjects = prominences(shares, kRipple);
  const double cell = 1.0 * picture_length_ / static_cast<double>(shares.size());
  const double half = crop_length_ / 2.0;
  const double reach = std::max(half, cell);  // A thinner crop would fall between the cells.
  Gains gains;
  for (const int offset : offsets_) {
    double gain = 0;
    EdgeCuts cut;
    EdgeCuts squeezed;
    for (int i = 0; i < std::ssize(shares); ++i) {
      const double place = ((i + 0.5) * cell - offset - half) / reach;
      gain += shares[i] * inside_weight(place);
      if (subjects[i] == 0) continue;
      cut.add(subjects[i], place, sideways_ ? kSubjectMargin : kHeadroomMargin, kSubjectMargin);
      squeezed.add(subjects[i], place, kPairMargin, kPairMargin);
    }
    for (const Rect& box : objects) {
      gain += kObjectsWeight * object_gain(box, offset) / static_cast<double>(objects.size());
    }
    gain -=
        kCutCost * (cut.before + cut.after) + kPairCost * std::min(squeezed.before, squeezed.after);
    gains.push_back(static_cast<float>(gain));
  }
  return gains;
}

/// 1 for a box in the crop, 0 for one outside, and less for one that is cut. Of a box that is too
/// large, the middle counts, or the top, where a head is.
double CropAxis::object_gain(const Rect& box, int offset) const {
  const double margin = 0.12 * crop_length_;  // A head is larger than a face's box.
  const double side = sideways_ ? box.width : box.height;
  const double length = std::min(side + 2 * margin, crop_length_ - margin);
  const double wanted = sideways_ ? box.x + (side - length) / 2 : box.y - margin;
  const double start =
      std::clamp<double>(wanted, offsets_.front(), offsets_.back() + crop_length_ - length);
  const double overlap =
      std::min<double>(start + length, offset + crop_length_) - std::max<double>(start, offset);
  const double shown = std::max(0.0, overlap / length);
  return shown * (3 * shown - 2);
}

}  // namespace pulvinar::models
