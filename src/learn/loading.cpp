#include "learn/loading.h"

#include <algorithm>
#include <optional>

#include "core/error.h"
#include "kernels/cpu/parallel.h"
#include "media/still.h"

namespace pulvinar::learn {
namespace {

/// Opening a file costs as much as filtering this many pixels.
constexpr std::ptrdiff_t kWorkOfFile = 25'000;

models::Example example_of(const Item& item, const models::InputShape& shape) {
  if (item.idx) {
    const Size size = shape.size_for(item.idx->images.size);
    return {size, media::scaled_planes(item.idx->images.planes()[item.index], size, shape.channels),
            item.label};
  }
  const devices::PictureBuffer still = media::read_still(item.file);
  const Size size = shape.size_for(still.picture.format.size);
  return {size, media::scaled_planes(still.picture, size, shape.channels), item.label};
}

std::optional<Survey> survey_of(const Item& item) {
  if (item.idx) return Survey{false, item.idx->images.size};
  try {
    const devices::PictureBuffer still = media::read_still(item.file);
    return Survey{media::has_color(still.picture), still.picture.format.size};
  } catch (const Error&) {
    return std::nullopt;  // It is named when it is loaded.
  }
}

}  // namespace

std::vector<Loaded> load_items(const Dataset& dataset, std::span<const int> places,
                               const models::InputShape& shape) {
  std::vector<Loaded> loaded(places.size());
  kernels::cpu::for_each_index(static_cast<int>(places.size()), kWorkOfFile, [&](int i) {
    try {
      loaded[i].example = example_of(dataset.items[places[i]], shape);
    } catch (const Error& error) {
      loaded[i].problem = error.what();
    }
  });
  return loaded;
}

Survey survey_items(const Dataset& dataset, std::span<const int> places) {
  constexpr std::size_t kSurveyed = 128;
  std::vector<std::optional<Survey>> sample(std::min(places.size(), kSurveyed));
  kernels::cpu::for_each_index(static_cast<int>(sample.size()), kWorkOfFile, [&](int i) {
    sample[i] = survey_of(dataset.items[places[i * places.size() / sample.size()]]);
  });

  Survey survey;
  std::vector<Size> sizes;
  for (const std::optional<Survey>& each : sample) {
    if (!each) continue;
    survey.in_color |= each->in_color;
    sizes.push_back(each->usual);
  }
  if (sizes.empty()) return survey;
  std::ranges::stable_sort(sizes, {}, &Size::area);
  const auto uses = [&](Size size) { return std::ranges::count(sizes, size); };
  const Size commonest = std::ranges::max(sizes, {}, uses);
  const bool is_common = uses(commonest) > std::max<std::ptrdiff_t>(1, std::ssize(sizes) / 4);
  survey.usual = is_common ? commonest : sizes[sizes.size() / 2];
  return survey;
}

}  // namespace pulvinar::learn
