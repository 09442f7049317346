#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "core/picture.h"
#include "kernels/draw/painter.h"
#include "models/regions/region.h"

namespace pulvinar::models {

/// Draws regions' labels, white on a dark box. Each name is rasterised once, and cached.
class LabelOverlay {
 public:
  /// They go on a copy of the picture that is `reduction` times smaller. `opacity` is 0 to 1.
  LabelOverlay(const PictureFormat& format, int reduction, double opacity);

  /// A tag goes above its box, or where else it is whole and clear of the others.
  void add(std::vector<kernels::Mark>& marks, std::span<const Region> regions);

 private:
  /// The marks of a name, from (0, 0). The first is its plate.
  const std::vector<kernels::Mark>& tag_of(const std::string& name);

  PictureFormat format_;
  int reduction_;
  double opacity_;
  std::map<std::string, std::vector<kernels::Mark>> tags_;
};

}  // namespace pulvinar::models
