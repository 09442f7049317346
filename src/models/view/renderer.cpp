#include "models/view/renderer.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>
#include <string>
#include <string_view>

#include "kernels/kernel_table.h"
#include "kernels/operator_table.h"
#include "models/view/marks.h"
#include "models/view/palette.h"

namespace pulvinar::models {
namespace {

using kernels::Backdrop;

constexpr std::array<std::string_view, 4> kCaptions{"INPUT", "STATIC", "DYNAMIC", "FUSED"};
constexpr Rgb kDividerColor{0.3, 0.3, 0.3};

/// The tiles meet at even coordinates, so that no chroma sample is in two of them.
Rect tile_area(Size picture, int index) {
  const Size first{std::min(round_up(ceil_div(picture.width, 2), 2), picture.width),
                   std::min(round_up(ceil_div(picture.height, 2), 2), picture.height)};
  const bool right = index % 2 == 1;
  const bool lower = index / 2 == 1;
  return {right ? first.width : 0, lower ? first.height : 0,
          right ? picture.width - first.width : first.width,
          lower ? picture.height - first.height : first.height};
}

PictureFormat resized(PictureFormat format, Rect area) {
  format.size = {area.width, area.height};
  return format;
}

kernels::Palette palette_for(const PictureFormat& format, const ViewSettings& settings) {
  if (settings.view == View::map) return grey_palette(format);
  return heat_palette(format, settings.view == View::overlay ? settings.opacity : 1);
}

}  // namespace

Renderer::Renderer(devices::Queue& queue, const PictureFormat& format, const ViewSettings& settings)
    : queue_(queue),
      memory_(queue.device().make_private_pool()),
      format_(format),
      settings_(settings),
      palette_(palette_for(format, settings)),
      labels_(format, settings.view == View::panel ? 2 : 1, settings.opacity),
      painter_(kernels::kernels_for(queue.device()).make_painter(queue)) {
  if (settings.view != View::panel) return;
  const kernels::Ink divider = to_ink(kDividerColor, 1, format);
  for (int index = 0; index < std::ssize(kCaptions); ++index) {
    Tile& tile = tiles_.emplace_back(Tile{tile_area(format.size, index), {}});
    if (index % 2 == 1) tile.marks.push_back({{0, 0, 1, tile.area.height}, divider});
    if (index / 2 == 1) tile.marks.push_back({{0, 0, tile.area.width, 1}, divider});
    add_caption(tile.marks, kCaptions[index], resized(format, tile.area),
                index == 0 ? settings.opacity : 0.8);
  }
}

void Renderer::paint_layers(const Picture& source, const Layers& layers, const Picture& target) {
  const auto faded = [&](kernels::Ink ink) {
    ink.alpha = static_cast<std::uint8_t>(std::lround(ink.alpha * settings_.opacity));
    return ink;
  };
  std::vector<kernels::Mark> marks = layers.marks;
  for (kernels::Mark& mark : marks) mark.ink = faded(mark.ink);
  const kernels::Painting painting{target,
                                   layers.on_black ? Backdrop::black : Backdrop::copy,
                                   layers.picture.owner ? layers.picture.picture : source,
                                   {},
                                   {},
                                   marks};
  painter_->paint({&painting, 1});
  for (const Layers::Mask& mask : layers.masks) {
    kernels::kernels_for(queue_.device())
        .operators->sweep(queue_, kernels::Stencil{target, mask.pixels[0], faded(mask.ink)},
                          format_.chroma_size(), 1);
  }
}

void Renderer::add_regions(const Drawing& drawing, std::vector<kernels::Mark>& marks) {
  if (settings_.view == View::overlay && !drawing.has_objects) {
    for (const Region& region : drawing.regions) {
      add_outline(marks, region.box, format_, settings_.opacity);
    }
    return labels_.add(marks, drawing.regions);
  }
  std::vector<Region> tagged;
  for (const Region& region : drawing.regions) {
    add_box(marks, region.box, format_, settings_.opacity);
    const std::string label = region.name().empty() ? "" : " " + region.name();
    tagged.push_back(
        {.id = region.id, .box = region.box, .label = std::to_string(region.id) + label});
  }
  labels_.add(marks, tagged);
}

void Renderer::add_overlay(const Drawing& drawing, std::vector<kernels::Mark>& marks) {
  add_regions(drawing, marks);
  paintings_.push_back(
      {drawing.target, Backdrop::copy, drawing.source, drawing.heat[0].view(), palette_, marks});
}

void Renderer::add_boxes(const Drawing& drawing, std::vector<kernels::Mark>& marks) {
  add_regions(drawing, marks);
  paintings_.push_back({drawing.target, Backdrop::copy, drawing.source, {}, {}, marks});
}

void Renderer::add_panel(const Drawing& drawing, std::vector<kernels::Mark>& marks) {
  const Picture input = part_of(drawing.target, tiles_[0].area);
  for (const Region& region : drawing.regions) {
    const Rect& box = region.box;
    add_outline(marks, {box.x / 2, box.y / 2, ceil_div(box.width, 2), ceil_div(box.height, 2)},
                format_, settings_.opacity);
  }
  marks.insert(marks.end(), tiles_[0].marks.begin(), tiles_[0].marks.end());
  labels_.add(marks, drawing.regions);
  paintings_.push_back({input, Backdrop::halved, drawing.source, {}, {}, marks});
  for (std::size_t i = 1; i < tiles_.size(); ++i) {
    paintings_.push_back({part_of(drawing.target, tiles_[i].area),
                          Backdrop::black,
                          {},
                          drawing.heat[i - 1].view(),
                          palette_,
                          tiles_[i].marks});
  }
}

void Renderer::draw(std::span<const Drawing> drawings) {
  paintings_.clear();
  marks_.resize(std::max(marks_.size(), drawings.size()));
  std::vector<devices::PictureBuffer> underlays;
  for (std::size_t i = 0; i < drawings.size(); ++i) {
    Drawing drawing = drawings[i];
    const bool bare = settings_.view == View::picture;
    if (drawing.source.format != format_ || drawing.target.format != format_ ||
        (!bare && drawing.heat.size() != (settings_.view == View::panel ? 3 : 1))) {
      throw std::invalid_argument("a drawing does not suit its renderer's format and view");
    }
    const Layers none;
    const Layers& layers = drawing.layers != nullptr ? *drawing.layers : none;
    if (bare) {
      paint_layers(drawing.source, layers, drawing.target);
      continue;
    }
    if (!layers.is_empty() && settings_.view != View::map) {
      underlays.push_back(devices::allocate_picture(memory_, format_));
      paint_layers(drawing.source, layers, underlays.back().picture);
      drawing.source = underlays.back().picture;
    }
    marks_[i].clear();
    if (settings_.view == View::overlay) {
      add_overlay(drawing, marks_[i]);
    } else if (settings_.view == View::boxes) {
      add_boxes(drawing, marks_[i]);
    } else if (settings_.view == View::panel) {
      add_panel(drawing, marks_[i]);
    } else {
      paintings_.push_back(
          {drawing.target, Backdrop::black, {}, drawing.heat[0].view(), palette_, {}});
    }
  }
  painter_->paint(paintings_);
}

}  // namespace pulvinar::models
