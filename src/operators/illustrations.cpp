#include "operators/illustrations.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "kernels/kernel_table.h"
#include "kernels/rgb/rgb_converter.h"
#include "models/view/marks.h"
#include "operators/mosaic.h"
#include "operators/pen.h"

namespace pulvinar::operators {
namespace {

/// Paints a new picture of `format`.
devices::PictureBuffer paint_anew(DeviceContext& context, const PictureFormat& format,
                                  kernels::Painting painting) {
  const auto picture = devices::allocate_picture(context.memory(), format);
  painting.target = picture.picture;
  const auto painter = kernels::kernels_for(context.queue().device()).make_painter(context.queue());
  painter->paint({&painting, 1});
  context.queue().finish();
  return picture;
}

/// Ticks at round values from 0 to `extent`, along the bottom or up the left side.
void add_axis(std::vector<kernels::Mark>& marks, const PictureFormat& format, double extent,
              std::string_view unit, bool upwards) {
  constexpr int kTick = 8;
  const Size size = format.size;
  const double decade = std::pow(10, std::floor(std::log10(extent / 3)));
  const double step = decade * (extent > 15 * decade ? 5 : extent > 6 * decade ? 2 : 1);
  const kernels::Ink ink = models::to_ink(models::kWhite, 0.9, format);
  for (int i = 1; i * step < 0.94 * extent; ++i) {
    const auto label =
        models::rasterise_builtin_font(fmt::format("{:G} {}", i * step, unit), 2, size.width);
    const double share = i * step / extent;
    if (upwards) {
      const auto y = static_cast<int>((1 - share) * size.height);
      marks.push_back({{0, y, kTick, 1}, ink});
      models::add_text_bitmap(marks, label, 2 * kTick, y - label.size.height / 2, ink);
    } else {
      const auto x = static_cast<int>(share * size.width);
      marks.push_back({{x, size.height - kTick, 1, kTick}, ink});
      models::add_text_bitmap(marks, label, x - label.size.width / 2,
                              size.height - 2 * kTick - label.size.height, ink);
    }
  }
}

}  // namespace

devices::PictureBuffer color_grid(devices::BufferPool& pool, const models::Grid& grid,
                                  const PictureFormat& format) {
  const int side = format.layout == ChromaLayout::planar_444 ? 1 : 2;
  std::array<kernels::Ink, 256> inks;
  for (int i = 0; i < 256; ++i) inks[i] = models::to_ink(models::heat_color(i / 255.0), 1, format);
  const auto colored = devices::allocate_picture(pool, format);
  for (int y = 0; y < grid.size.height; ++y) {
    for (int x = 0; x < grid.size.width; ++x) {
      const kernels::Ink ink = inks[std::lround(255 * std::clamp(grid.view()(x, y), 0.0F, 1.0F))];
      colored.picture.luma(x, y) = ink.luma;
      colored.picture.cb(x / side * format.chroma_step(), y / side) = ink.cb;
      colored.picture.cr(x / side * format.chroma_step(), y / side) = ink.cr;
    }
  }
  return colored;
}

devices::PictureBuffer warp_picture(DeviceContext& context, const Picture& picture,
                                    const Homography& transform, Size size) {
  Mosaic mosaic(context, size);
  mosaic.add(picture, transform, {0, 0, size.width, size.height});
  return mosaic.finish();
}

devices::PictureBuffer draw_matches(DeviceContext& context, const Picture& first,
                                    const Picture& second, std::span<const Match> matches) {
  constexpr std::size_t kMostJoined = 60;  // More would hide the pictures.
  const Size left = first.format.size;
  const Size right = second.format.size;
  Mosaic mosaic(context, {left.width + right.width, std::max(left.height, right.height)});
  mosaic.add(first, {}, {0, 0, left.width, left.height});
  mosaic.add(second, Homography::similarity(1, left.width, 0),
             {left.width, 0, right.width, right.height});
  const devices::PictureBuffer both = mosaic.finish();

  std::vector<kernels::Mark> marks;
  Pen rings(marks, both.picture.format, kGreenish);
  Pen joins(marks, both.picture.format, kYellow);
  for (std::size_t i = 0; i < matches.size(); ++i) {
    const Point end{matches[i].second.x + left.width, matches[i].second.y};
    rings.ring(matches[i].first, 1);
    rings.ring(end, 1);
    if (i % (matches.size() / kMostJoined + 1) == 0) joins.line(matches[i].first, end);
  }
  return paint_anew(context, both.picture.format,
                    {{}, kernels::Backdrop::copy, both.picture, {}, {}, marks});
}

devices::PictureBuffer draw_chirps(DeviceContext& context, const Signal& signal,
                                   const ChirpSettings& settings, std::span<const Chirp> chirps) {
  constexpr Size kChart{1200, 640};
  constexpr float kDecades = 4;
  const PictureFormat format = kernels::format_for_rgb(kChart);
  models::Grid heat = spectrogram(context, signal, settings, kChart);
  const float top = std::max(std::ranges::max(heat.cells), 1e-20F);
  for (float& cell : heat.cells)
    cell = std::max(0.0F, 1 + std::log10(cell / top + 1e-9F) / kDecades);

  const double seconds = static_cast<double>(signal.samples.size()) / signal.rate;
  std::vector<kernels::Mark> marks;
  add_axis(marks, format, seconds, "S", false);
  add_axis(marks, format, signal.rate / 2, "HZ", true);
  Pen pen(marks, format, {0, 0.55, 1});
  for (const Chirp& chirp : chirps) {
    const auto at = [&](double later) {
      return Point{
          static_cast<float>((chirp.time + later) / seconds * kChart.width),
          static_cast<float>((1 - 2 * (chirp.frequency + chirp.rate * later) / signal.rate) *
                             kChart.height)};
    };
    pen.line(at(-1.3 * chirp.duration), at(1.3 * chirp.duration));
    pen.ring(at(0), 1);
  }
  return paint_anew(
      context, format,
      {{}, kernels::Backdrop::black, {}, heat.view(), models::heat_palette(format, 1), marks});
}

}  // namespace pulvinar::operators
