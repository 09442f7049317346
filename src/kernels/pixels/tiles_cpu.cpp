#include "kernels/cpu/parallel.h"
#include "kernels/pixels/tiles.h"

namespace pulvinar::kernels::cpu {

void for_tiles(Size size, const std::function<void(Rect)>& work) {
  constexpr Size kTile{384, 72};
  const int across = ceil_div(size.width, kTile.width);
  for_each_index(across * ceil_div(size.height, kTile.height), 4 * kTile.area(), [&](int index) {
    const int x = index % across * kTile.width;
    const int y = index / across * kTile.height;
    work({x, y, std::min(kTile.width, size.width - x), std::min(kTile.height, size.height - y)});
  });
}

}  // namespace pulvinar::kernels::cpu
