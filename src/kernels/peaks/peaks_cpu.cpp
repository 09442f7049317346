#include <cstring>
#include <mutex>
#include <vector>

#include "kernels/cpu/parallel.h"
#include "kernels/peaks/peaks.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/peaks/peaks_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace pulvinar::kernels::cpu::HWY_NAMESPACE {
namespace {

[[gnu::flatten]] void flag_peaks(const float* row, std::ptrdiff_t stride, int count, float least,
                                 char* HWY_RESTRICT flags) {
  for (int x = 0; x < count; ++x) flags[x] = static_cast<char>(is_peak(row + x, stride, least));
}

}  // namespace
}  // namespace pulvinar::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pulvinar::kernels::cpu {
namespace {

HWY_EXPORT(flag_peaks);

std::vector<std::uint64_t> keys_of_peaks(ImageView<const float> plane, PeakSearch search) {
  const int margin = search.margin;
  const Size inner{plane.size.width - 2 * margin, plane.size.height - 2 * margin};
  std::vector<std::uint64_t> keys;
  if (inner.width <= 0 || inner.height <= 0) return keys;
  std::mutex mutex;
  for_each_range(inner.height, inner.width, [&](int first, int end) {
    std::string flags(inner.width, '\0');
    std::vector<std::uint64_t> own;
    for (int y = first + margin; y < end + margin; ++y) {
      const float* row = &plane(margin, y);
      HWY_DYNAMIC_DISPATCH(flag_peaks)(row, plane.stride, inner.width, search.least, flags.data());
      for (auto x = flags.find('\1'); x != std::string::npos; x = flags.find('\1', x + 1)) {
        own.push_back(peak_key(row[x], y * plane.size.width + margin + x));
      }
    }
    const std::scoped_lock lock(mutex);
    keys.insert(keys.end(), own.begin(), own.end());
  });
  return keys;
}

}  // namespace

void pick_peaks(Workspace /*space*/, Planes<const float> planes, PeakSearch search,
                ImageView<Peak> peaks) {
  for_each_index(planes.count, planes.size.area(), [&](int index) {
    std::vector<std::uint64_t> keys = keys_of_peaks(planes[index], search);
    const auto found = std::min<std::ptrdiff_t>(std::ssize(keys), peaks.size.width);
    std::partial_sort(keys.begin(), keys.begin() + found, keys.end(), std::greater());
    for (int i = 0; i < peaks.size.width; ++i) {
      peaks(i, index) = i < found ? peak_of_key(planes[index], keys[i]) : Peak{};
    }
  });
}

}  // namespace pulvinar::kernels::cpu
#endif
