#include "models/detection/frame_motion.h"

#include <cmath>

#include "kernels/motion/camera_cpu.h"

namespace pulvinar::models {

namespace camera = kernels::camera;

// Flow runs backwards in time, so each sign is turned.
FrameMotion::FrameMotion(Planes<const float> flow, Size analysis, Size picture)
    : scale_{static_cast<float>(picture.width) / analysis.width,
             static_cast<float>(picture.height) / analysis.height},
      right_(flow.size),
      down_(flow.size) {
  // Below this, in pixels of the analysis, a fit is more likely noise or a crowd than the camera.
  constexpr float kLeastMotion = 0.15F;
  const camera::Motion fit = kernels::cpu::CameraFit(flow.size).fit(flow);
  const auto at = [&](int x, int y) {
    const camera::Terms terms = camera::terms_at(x, y, flow.size);
    return Point{camera::dot(fit.right, terms), camera::dot(fit.down, terms)};
  };
  const auto [width, height] = flow.size;
  float motion = 0;
  for (const int x : {width / 4, 3 * width / 4}) {
    for (const int y : {height / 4, 3 * height / 4})
      motion += std::hypot(at(x, y).x, at(x, y).y) / 4;
  }
  if (motion > kLeastMotion) camera_ = fit;
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const Point shared = camera_ ? at(x, y) : Point{};
      right_.view()(x, y) = shared.x - flow[0](x, y);
      down_.view()(x, y) = shared.y - flow[1](x, y);
    }
  }
}

std::pair<int, int> FrameMotion::cell_of(Point point) const {
  const auto index = [](float position, int cells) {
    return static_cast<int>(
        std::clamp(position / kernels::kFlowGridStep + 0.5F, 0.0F, cells - 1.0F));
  };
  return {index(point.x / scale_.x, right_.size.width),
          index(point.y / scale_.y, right_.size.height)};
}

Point FrameMotion::camera_shift(Point point) const {
  const auto [x, y] = cell_of(point);
  const camera::Terms terms = camera::terms_at(x, y, right_.size);
  return {-camera::dot(camera_->right, terms) * scale_.x,
          -camera::dot(camera_->down, terms) * scale_.y};
}

Box FrameMotion::with_camera(const Box& box) const {
  if (!camera_) return box;
  const Point middle = box.centre();
  const Box moved{box.left + camera_shift({box.left, middle.y}).x,
                  box.top + camera_shift({middle.x, box.top}).y,
                  box.right + camera_shift({box.right, middle.y}).x,
                  box.bottom + camera_shift({middle.x, box.bottom}).y};
  return moved.area() > 0 ? moved : box;
}

Point FrameMotion::own_shift(const Box& box) const {
  if (right_.cells.empty()) return {};
  const Box middle = Box::around(box.centre(), box.width() / 2, box.height() / 2);
  const auto [left, top] = cell_of({middle.left, middle.top});
  const auto [right, bottom] = cell_of({middle.right, middle.bottom});
  Point sum;
  for (int y = top; y <= bottom; ++y) {
    for (int x = left; x <= right; ++x) {
      sum.x += right_.view()(x, y);
      sum.y += down_.view()(x, y);
    }
  }
  const auto count = static_cast<float>((right - left + 1) * (bottom - top + 1));
  return {sum.x / count * scale_.x, sum.y / count * scale_.y};
}

float FrameMotion::trust(const Box& box) const {
  constexpr float kLostWidth = 8;  // In pixels of the analysis.
  constexpr float kClearWidth = 32;
  if (right_.cells.empty()) return 0;
  const float width = std::min(box.width() / scale_.x, box.height() / scale_.y);
  return std::clamp((width - kLostWidth) / (kClearWidth - kLostWidth), 0.0F, 1.0F);
}

float FrameMotion::activity(Point point) const {
  constexpr float kNoise = 0.1F;  // In pixels of the analysis.
  constexpr float kClear = 0.5F;
  if (right_.cells.empty()) return 0;
  const auto [x, y] = cell_of(point);
  const float speed = std::abs(right_.view()(x, y)) + std::abs(down_.view()(x, y));
  return std::clamp((speed - kNoise) / (kClear - kNoise), 0.0F, 1.0F);
}

}  // namespace pulvinar::models
