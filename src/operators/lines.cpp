#include "operators/lines.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>

namespace pulvinar::operators {
namespace {

using kernels::Peak;
using kernels::lines::FittedLine;
using kernels::lines::HoughPlane;
using kernels::lines::LineSums;
using kernels::lines::Normal;

constexpr double kDegree = std::numbers::pi / 180;

/// A line makes several peaks, so more are taken than lines are wanted.
constexpr int kPeaksForEachLine = 8;

/// Adds the line through `point` whose normal is at `radians`, unless it misses the picture.
void add_line(std::vector<Line>& lines, Size size, Point point, double radians, float strength) {
  radians -= std::numbers::pi * std::floor(radians / std::numbers::pi);
  if (radians > 179.999 * kDegree) radians = 0;  // It would be written as 180.
  const double cosine = std::cos(radians);
  const double sine = std::sin(radians);
  double first = -1e9;
  double last = 1e9;
  const auto keep_within = [&](double start, double slope, int length) {
    const auto [in, out] = std::minmax({-start / slope, (length - start) / slope});
    first = std::max(first, in);
    last = std::min(last, out);
  };
  keep_within(point.x, -sine, size.width);
  keep_within(point.y, cosine, size.height);
  if (first >= last) return;
  const auto at = [&](double along) {
    return Point{static_cast<float>(point.x - along * sine),
                 static_cast<float>(point.y + along * cosine)};
  };
  lines.push_back({static_cast<float>(radians / kDegree),
                   static_cast<float>(point.x * cosine + point.y * sine), strength, at(first),
                   at(last)});
}

/// Whether it runs beside `stronger` or crosses it, at almost its angle.
bool repeats(const Line& line, const Line& stronger, double pixels) {
  constexpr double kLeastDegrees = 3;
  const auto off = [&](Point point) {
    return point.x * std::cos(stronger.angle * kDegree) +
           point.y * std::sin(stronger.angle * kDegree) - stronger.distance;
  };
  const auto [least, most] = std::minmax({off(line.start), off(line.end)});
  return std::abs(std::remainder(line.angle - stronger.angle, 180)) < kLeastDegrees &&
         least < pixels && most > -pixels;
}

void keep_distinct(std::vector<Line>& lines, int count, double pixels) {
  std::ranges::stable_sort(lines, std::greater(), &Line::strength);
  std::vector<Line> kept;
  for (const Line& line : lines) {
    const auto is_repeated = [&](const Line& other) { return repeats(line, other, pixels); };
    if (std::ssize(kept) < count && std::ranges::none_of(kept, is_repeated)) kept.push_back(line);
  }
  lines = std::move(kept);
}

HoughPlane hough_plane_for(Size size) {
  // Half a row's angle then moves the ends of the longest line by less than three pixels.
  constexpr int kReachForEachRow = 200;
  const int reach = static_cast<int>(std::hypot(size.width, size.height) / 2) + 2;
  return {size.width / 2, size.height / 2, reach,
          std::clamp(ceil_div(reach, kReachForEachRow), 2, 12)};
}

std::vector<Normal> normals_of(const HoughPlane& plane) {
  std::vector<Normal> normals;
  const auto fixed = [](double value) {
    return static_cast<int>(std::lround(value * (1 << Normal::kBits)));
  };
  for (int row = 0; row < plane.size().height; ++row) {
    const double radians = plane.radians_of(static_cast<float>(row));
    normals.push_back({fixed(std::cos(radians)), fixed(std::sin(radians))});
  }
  return normals;
}

PendingLines by_hough(DeviceContext& context, Pictures pictures, const LineSettings& settings) {
  namespace rules = kernels::lines;
  const Size size = pictures[0].format.size;
  const auto count = static_cast<int>(pictures.size());
  const auto shorter = static_cast<float>(std::min(size.width, size.height));
  const auto least = static_cast<float>(settings.length * shorter);
  const HoughPlane plane = hough_plane_for(size);
  const auto normals = context.upload(normals_of(plane));

  const auto directions = find_edges(context, pictures, settings.edges).masks;
  for (int i = 0; i < count; ++i) {
    context.sweep(rules::FindDirections{pictures[i].luma, directions[i]}, size);
  }
  const auto votes = context.take<float>(plane.size(), count);
  context.kernels().cast_votes(context.space(), directions.view(), plane, normals.data(),
                               votes.view());
  // A line that lies between two rows has its votes spread over several columns.
  const auto peaks = context.take<Peak>({kPeaksForEachLine * settings.count, count});
  context.kernels().pick_peaks(context.space(), votes.view(), {least / 4}, peaks[0]);

  const auto fitted = context.take<FittedLine>(peaks.size());
  const auto parts = context.take<LineSums>({LineSums::kParts, peaks.size().width}, count);
  context.sweep(rules::StartLines{peaks[0], plane, fitted[0]}, peaks.size());
  for (const float band : {6.5F, 4.5F, 3.5F}) {
    context.sweep(rules::SumAlongLines{directions.view(), plane, fitted[0], band, parts.view()},
                  parts.size(), count);
    context.sweep(rules::FitLines{parts.view(), least, fitted[0]}, peaks.size());
  }

  return [=, most = settings.count, on_host = context.fetch(fitted)](int picture) {
    std::vector<Line> lines;
    for (const FittedLine& line : std::span(on_host[0].row(picture), on_host.size().width)) {
      const Point foot{plane.middle_x + 0.5F + line.distance * std::cos(line.radians),
                       plane.middle_y + 0.5F + line.distance * std::sin(line.radians)};
      if (line.length > 0) add_line(lines, size, foot, line.radians, line.length / shorter);
    }
    keep_distinct(lines, most, 4);
    return lines;
  };
}

/// The peaks of the Radon transform among the lines within 45 degrees of a column.
struct SteepPeaks {
  kernels::lines::Slants slants;
  PlaneBatch<Peak> peaks;  ///< On their way to the host.
};

SteepPeaks steep_peaks(DeviceContext& context, Planes<const float> detail,
                       const LineSettings& settings) {
  const auto [width, height] = detail.size;
  const float step = std::min(3.0F / height, 0.02F);  // Moves a line's ends by 1.5 pixels.
  const auto weights = context.upload(std::vector(height, 1.0F / std::min(width, height)));
  const kernels::lines::Slants slants{.rows = height,
                                      .rows_between = height,
                                      .slopes = 2 * static_cast<int>(1 / step) + 5,
                                      .slope_step = step,
                                      .margin = height / 2,
                                      .weights = weights.data(),
                                      .magnitudes = true};
  const auto sums = context.take<float>({width + 2 * slants.margin, slants.slopes}, detail.count);
  const auto peaks = context.take<Peak>({kPeaksForEachLine * settings.count, detail.count});
  context.kernels().sum_slants(context.space(), detail[0], slants, sums.view());
  context.kernels().pick_peaks(context.space(), sums.view(),
                               {static_cast<float>(settings.contrast)}, peaks[0]);
  return {slants, context.fetch(peaks)};
}

PendingLines by_radon(DeviceContext& context, Pictures pictures, const LineSettings& settings) {
  constexpr int kLongestSide = 1024;  // The work grows with its cube.
  static const Plan high_pass = plan_of({"v - gauss2(v)"});
  const Size size = pictures[0].format.size;
  const int shrink = ceil_div(std::max(size.width, size.height), kLongestSide);
  const Size small = size.decimated(shrink);
  const Point scale{static_cast<float>(size.width) / small.width,
                    static_cast<float>(size.height) / small.height};

  const auto detail = context.evaluate(high_pass, context.grey(pictures, small).view())[0];
  const auto turned = context.take<float>({small.height, small.width}, detail.count());
  context.sweep(kernels::Transpose{detail.view(), turned.view()}, turned.size(), turned.count());
  const std::array halves{steep_peaks(context, detail.view(), settings),
                          steep_peaks(context, turned.view(), settings)};

  return [=, most = settings.count](int picture) {
    std::vector<Line> lines;
    for (const auto& [slants, peaks] : halves) {
      const auto in_picture = [&, level = &slants == &halves[1].slants](float column, float row) {
        return level ? Point{row * scale.x, column * scale.y}
                     : Point{column * scale.x, row * scale.y};
      };
      for (const Peak& peak : std::span(peaks[0].row(picture), peaks.size().width)) {
        if (peak.height == 0) continue;
        const Point course = in_picture(slants.slope_of(peak.y), 1);
        add_line(lines, size, in_picture(peak.x - slants.margin + 0.5F, slants.rows / 2.0F),
                 std::atan2(-course.x, course.y), peak.height);
      }
    }
    keep_distinct(lines, most, 6 * shrink);
    return lines;
  };
}

}  // namespace

LineSettings::LineSettings(const ParameterValues& values)
    : radon(values.choice("method") == 1),
      count(values.integer("count")),
      length(values.number("length")),
      contrast(values.number("contrast")),
      edges(values) {}

PendingLines enqueue_lines(DeviceContext& context, Pictures pictures,
                           const LineSettings& settings) {
  return (settings.radon ? by_radon : by_hough)(context, pictures, settings);
}

std::vector<std::vector<Line>> find_lines(DeviceContext& context, Pictures pictures,
                                          const LineSettings& settings) {
  const PendingLines pending = enqueue_lines(context, pictures, settings);
  context.queue().finish();
  std::vector<std::vector<Line>> found(pictures.size());
  for (int index = 0; std::vector<Line> & lines : found) lines = pending(index++);
  return found;
}

}  // namespace pulvinar::operators
