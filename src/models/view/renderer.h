#pragma once

#include <memory>
#include <span>
#include <vector>

#include "devices/device.h"
#include "kernels/draw/painter.h"
#include "models/regions/grid.h"
#include "models/regions/region.h"
#include "models/view/label_overlay.h"
#include "models/view/layers.h"
#include "models/view/view.h"

namespace pulvinar::models {

/// One frame to draw. The pictures are on the renderer's device, and the rest is on the host.
struct Drawing {
  Picture source;
  /// From DisplayGain: one grid, or for the panel three: static, dynamic and fused. The view
  /// `picture` reads none.
  std::span<const Grid> heat;
  std::span<const Region> regions;
  Picture target;  ///< In the output format, and not the source.
  const Layers* layers = nullptr;
  bool has_objects = false;  ///< The regions are a detector's, so their ids are always shown.
};

/// Draws one view of pictures of one format. It keeps nothing from frame to frame, so frames may
/// come in any order. One thread at a time may use it, and the queue must outlive it.
class Renderer {
 public:
  Renderer(devices::Queue& queue, const PictureFormat& format, const ViewSettings& settings);

  /// Every view keeps the input's format.
  [[nodiscard]] const PictureFormat& output_format() const { return format_; }

  /// Enqueues the drawings. Heat and regions are read before this returns.
  void draw(std::span<const Drawing> drawings);
  void draw(const Drawing& drawing) { draw({&drawing, 1}); }

 private:
  struct Tile {
    Rect area;
    std::vector<kernels::Mark> marks;  ///< Those that are the same in every frame.
  };

  void paint_layers(const Picture& source, const Layers& layers, const Picture& target);
  void add_regions(const Drawing& drawing, std::vector<kernels::Mark>& marks);
  void add_overlay(const Drawing& drawing, std::vector<kernels::Mark>& marks);
  void add_boxes(const Drawing& drawing, std::vector<kernels::Mark>& marks);
  void add_panel(const Drawing& drawing, std::vector<kernels::Mark>& marks);

  devices::Queue& queue_;
  devices::BufferPool memory_;  ///< For the queue alone.
  PictureFormat format_;
  ViewSettings settings_;
  kernels::Palette palette_;
  LabelOverlay labels_;
  std::vector<Tile> tiles_;
  std::vector<std::vector<kernels::Mark>> marks_;
  std::vector<kernels::Painting> paintings_;
  std::unique_ptr<kernels::Painter> painter_;
};

}  // namespace pulvinar::models
