#include "kernels/cpu/parallel.h"
#include "kernels/flow/steps_cpu.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/flow/images_cpu.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pulvinar::kernels::cpu::HWY_NAMESPACE {
namespace {

void detail_row(const flow::Design& design, ImageView<const float> image, int y, float* out) {
  high_pass_row(image, y, design.retina, scratch_rows(image.size.width, 1).data, out);
}

void shrunk_row(const flow::Design& design, ImageView<const float> image, int y, float* out) {
  const int width = image.size.width;
  const ImageView<float> rows = scratch_rows(width + kMaxLanes, 2);
  blur_down(image, 2 * y, design.shrink, rows.row(0));
  for (int x = 0; x < width; x += lanes()) {
    store(blur_along(&rows(x, 0), design.shrink), &rows(x, 1));
  }
  for (int x = 0; 2 * x < width; x += lanes()) {
    Vector even;
    Vector odd;
    hn::LoadInterleaved2(Floats(), &rows(2 * x, 1), even, odd);
    store(even, out + x);
  }
}

void smoothed_row(const Taps<flow::kSmoothingRadius>& taps, ImageView<const float> image, int y,
                  float* out) {
  float* row = scratch_rows(image.size.width, 1).data;
  blur_down(image, y, taps, row);
  for (int x = 0; x < image.size.width; x += lanes()) store(blur_along(row + x, taps), out + x);
}

/// Whole and fractional parts of positions on an axis. The next sample exists unless `length` is 1.
HWY_INLINE void split(Vector position, int length, Vector& whole, Vector& share) {
  const auto last = static_cast<float>(length - 1);
  position = hn::Min(hn::Max(position, splat(0)), splat(last));
  whole = hn::Min(hn::Floor(position), splat(std::max(last - 1, 0.0F)));
  share = hn::Sub(position, whole);
}

void warped_row(ImageView<const float> image, const FlowField& field, int y, float* out) {
  const hn::RebindToSigned<Floats> integers;
  const auto [width, height] = image.size;
  const Between between(static_cast<float>(y) / (2 * kFlowGridStep), field[0].size().height);
  const std::array above{field[0].row(between.before), field[1].row(between.before)};
  const std::array below{field[0].row(between.after), field[1].row(between.after)};
  const float* top = image.data;
  const float* bottom = top + (height > 1 ? image.stride : 0);
  const int right = width > 1 ? 1 : 0;

  for (int x = 0; x < width; x += lanes()) {
    const Vector u = mix(load(above[0] + x), load(below[0] + x), splat(between.share));
    const Vector v = mix(load(above[1] + x), load(below[1] + x), splat(between.share));
    Vector column;
    Vector across;
    Vector row;
    Vector down;
    const Vector columns = hn::Add(hn::Iota(Floats(), 0), splat(static_cast<float>(x)));
    split(hn::Add(columns, u), width, column, across);
    split(hn::Add(splat(static_cast<float>(y)), v), height, row, down);
    const auto index = hn::Add(
        hn::Mul(hn::ConvertTo(integers, row), hn::Set(integers, static_cast<int>(image.stride))),
        hn::ConvertTo(integers, column));
    const Vector upper = mix(hn::GatherIndex(Floats(), top, index),
                             hn::GatherIndex(Floats(), top + right, index), across);
    const Vector lower = mix(hn::GatherIndex(Floats(), bottom, index),
                             hn::GatherIndex(Floats(), bottom + right, index), across);
    store(mix(upper, lower, down), out + x);
  }
}

}  // namespace
}  // namespace pulvinar::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pulvinar::kernels::cpu {
namespace {

HWY_EXPORT(detail_row);
HWY_EXPORT(shrunk_row);
HWY_EXPORT(smoothed_row);
HWY_EXPORT(warped_row);

}  // namespace

void build_pyramid(const flow::Design& design, ImageView<const float> luma, float* prepared) {
  ImageView<const float> image = luma;
  for (const flow::Level& level : design.levels) {
    const ImageView<float> detail = level.detail_of(prepared);
    const ImageView<float> shrunk = level.shrunk_of(prepared);
    for_each_index(level.size.height, level.size.width, [&](int y) {
      HWY_DYNAMIC_DISPATCH(detail_row)(design, image, y, detail.row(y));
      if (y % 2 == 0) HWY_DYNAMIC_DISPATCH(shrunk_row)(design, image, y / 2, shrunk.row(y / 2));
    });
    image = shrunk;
  }
}

void warp(ImageView<const float> image, const FlowField& field, ImageView<float> warped) {
  for_each_index(image.size.height, image.size.width, [&](int y) {
    HWY_DYNAMIC_DISPATCH(warped_row)(image, field, y, warped.row(y));
  });
}

void smooth_flow(const Taps<flow::kSmoothingRadius>& taps, ImageView<const float> rough,
                 ImageView<float> smooth) {
  for_each_index(rough.size.height, rough.size.width, [&](int y) {
    HWY_DYNAMIC_DISPATCH(smoothed_row)(taps, rough, y, smooth.row(y));
  });
}

}  // namespace pulvinar::kernels::cpu
#endif
