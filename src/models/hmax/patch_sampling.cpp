#include "models/hmax/patch_sampling.h"

#include <map>
#include <vector>

#include "kernels/hmax/edge_pooler.h"
#include "kernels/hmax/scratch.h"
#include "kernels/kernel_table.h"
#include "models/recognition/batches.h"
#include "models/recognition/random.h"

namespace pulvinar::models::hmax {
namespace {

using kernels::hmax::Layout;

/// Where a patch is to be cut from a picture's cells.
struct Cut {
  Patch* patch;
  int left;
  int top;
};

/// Gives `patch` its side and origin. The smallest side fits every picture.
Cut draw_cut(const Layout& layout, Random& random, Patch& patch) {
  const auto fits = [&](int level, int side) {
    return level < layout.cells.levels && layout.cells.places(level, side).area() > 0;
  };
  int sides = 0;
  while (sides < kernels::hmax::kSideCount && fits(0, kernels::hmax::side_of_rank(sides))) ++sides;
  patch.side = kernels::hmax::side_of_rank(random.below(sides));
  int levels = 0;
  while (fits(levels, patch.side)) ++levels;
  const int level = random.below(levels);
  const Size places = layout.cells.places(level, patch.side);
  const int x = random.below(places.width);
  const int y = random.below(places.height);
  const Size pixels = layout.pyramid.sizes[level];
  patch.origin = {level, kernels::hmax::place_of(x, patch.side, pixels.width),
                  kernels::hmax::place_of(y, patch.side, pixels.height)};
  return {&patch, x, layout.cells.tops[level] + y};
}

void cut_dense(Planes<const float> cells, const Cut& cut) {
  Patch& patch = *cut.patch;
  for (int orientation = 0; orientation < cells.count; ++orientation) {
    for (int y = 0; y < patch.side; ++y) {
      const float* row = &cells[orientation](cut.left, cut.top + y);
      patch.values.insert(patch.values.end(), row, row + patch.side);
    }
  }
}

void cut_sparse(Planes<const float> cells, const Cut& cut) {
  Patch& patch = *cut.patch;
  for (int y = cut.top; y < cut.top + patch.side; ++y) {
    for (int x = cut.left; x < cut.left + patch.side; ++x) {
      int strongest = 0;
      for (int i = 1; i < cells.count; ++i) {
        if (cells[i](x, y) > cells[strongest](x, y)) strongest = i;
      }
      patch.values.push_back(cells[strongest](x, y));
      patch.orientations.push_back(strongest);
    }
  }
}

}  // namespace

std::optional<Dictionary> sample_dictionary(Variant variant, int count,
                                            std::span<const Example> examples,
                                            const Training& training) {
  constexpr std::uint64_t kStream = 0x484D4158;  // Not one that splits the data.
  Dictionary dictionary{variant, std::vector<Patch>(count)};
  Random random(training.seed, kStream);
  std::map<int, std::vector<Cut>> cuts_by_example;
  for (Patch& patch : dictionary.patches) {
    const int example = random.below(static_cast<int>(examples.size()));
    cuts_by_example[example].push_back(draw_cut(Layout(examples[example].size), random, patch));
  }

  devices::Queue& queue = *training.queues.front();
  BatchUploader uploader(queue);
  kernels::hmax::Scratch<float> scratch(queue);
  std::vector<float> downloaded;
  const auto pooler = kernels::kernels_for(queue.device()).make_edge_pooler(queue, variant);
  for (std::int64_t done = 0; const auto& [example, cuts] : cuts_by_example) {
    if (training.stop.stop_requested()) return std::nullopt;
    const Layout layout(examples[example].size);
    const Planes<float> cells = scratch.take(layout.cells.whole, orientations_of(variant));
    pooler->run(layout, uploader.upload(examples, {&example, 1}).planes, cells);
    downloaded.resize(cells.size.area() * cells.count);
    queue.copy(downloaded.data(), cells.data, cells.bytes());
    queue.finish();
    for (const Cut& cut : cuts) {
      (variant == Variant::base ? cut_dense : cut_sparse)(
          {downloaded.data(), cells.size, cells.count}, cut);
    }
    training.progress("dictionary", done += std::ssize(cuts), count, "");
  }
  return dictionary;
}

}  // namespace pulvinar::models::hmax
