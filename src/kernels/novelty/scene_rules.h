#pragma once

#include <cmath>

#include "kernels/novelty/lighting_rules.h"

/// Decides what has happened to the view as a whole, and how fast the background learns.
namespace pulvinar::kernels::novelty {

PULVINAR_PORTABLE inline void start_scene(Scene& scene) {
  constexpr float kHighNoise = 4;  // Until it has been measured.
  scene = {};
  scene.frames = 1;
  scene.noise = kHighNoise;
  scene.expected.color_gain = {1, 1};
}

/// Gives the steps something to read in a stream's first frame, which then restarts the view.
struct ClearState {
  const Frame& frame;

  PULVINAR_PORTABLE void operator()(Place at) const {
    if (!frame.slot.first) return;
    const int cell = frame.index(at.x, at.y);
    for (int plane = 0; plane < kStatePlanes; ++plane) frame.state(plane)[cell] = 0;
    if (cell == 0) start_scene(frame.scene());
  }
};

/// Its extent is one place.
struct UpdateScene {
  static constexpr bool kReadsOnlySums = true;

  const Frame& frame;
  Scene& scene = frame.scene();
  Findings& findings = frame.findings();
  float seconds = frame.slot.seconds;

  PULVINAR_PORTABLE void operator()(Place /*at*/) const {
    constexpr float kSettlingSeconds = 3;
    constexpr float kTurnSeconds = 0.5F;  // A flash or a damaged frame must not cost the view.
    constexpr float kLeastShotSeconds = 1;
    const float settling = share_of(seconds, kSettlingSeconds);
    scene.mean_shift = {mix(scene.mean_shift.x, findings.shift.x, settling),
                        mix(scene.mean_shift.y, findings.shift.y, settling)};
    const bool lost = findings.unmatched && 10 * frame.sums().changed_samples > kSamples;
    scene.lost = lost ? scene.lost + seconds : 0;
    const bool turned = lost && scene.lost >= lesser(kTurnSeconds, scene.age);
    *frame.cut = static_cast<std::uint8_t>(turned && scene.age >= kLeastShotSeconds);

    findings.trusted = !lost;
    findings.restarts = frame.slot.first || turned || has_settled_aside();
    findings.light_jumps = false;
    findings.rate = findings.variance_rate = 0;
    if (findings.restarts) {
      start_scene(scene);
    } else if (!lost) {
      find_rates();
      remember();
    }
  }

  /// After a small turn a strip of the frame has no background. It is learned when nothing is held.
  [[nodiscard]] PULVINAR_PORTABLE bool has_settled_aside() const {
    const Point mean = scene.mean_shift;
    const Point now = findings.shift;
    return greater(std::abs(mean.x), std::abs(mean.y)) > 1.5F &&
           greater(std::abs(now.x - mean.x), std::abs(now.y - mean.y)) < 1 &&
           frame.sums().held_samples == 0;
  }

  /// After a jump the background is the mean of the frames since. Flicker is no jump, being usual.
  PULVINAR_PORTABLE void find_rates() const {
    constexpr float kLeastJump = 5;  // Grey levels.
    constexpr float kJumpSeconds = 2;
    constexpr float kMeanSeconds = 5;
    constexpr float kVarianceSeconds = 8;
    const float jump = jump_of_light() + (has_worse_fit() ? 4 * kLeastJump : 0);
    findings.light_jumps = jump > kLeastJump + 3 * scene.usual_jump;
    scene.usual_jump = mix(scene.usual_jump, jump, share_of(seconds, kJumpSeconds));
    scene.frames = findings.light_jumps ? 1 : scene.frames + 1;
    scene.age += seconds;
    findings.rate = greater(share_of(seconds, kMeanSeconds), 1 / scene.frames);
    findings.variance_rate = share_of(seconds, lesser(kVarianceSeconds, 2 * scene.age));
  }

  PULVINAR_PORTABLE void remember() const {
    // The median size of a difference of two normal values is 0.95 of their deviation.
    scene.noise = quartiles(frame.sums().noise, kSamples)[1] / 2 / 0.95F;
    scene.fits = findings.fits;
    const Lighting& now = findings.lighting;
    for (int i = 0; i <= kToneBins; ++i) {
      scene.expected.offsets[i] = mix(now.offsets[i], 0, findings.rate);
    }
    for (int i = 0; i < 2; ++i) {
      scene.expected.color_gain[i] = mix(now.color_gain[i], 1, findings.rate);
      scene.expected.color_offset[i] = mix(now.color_offset[i], 0, findings.rate);
    }
  }

  /// As after a knock that tilts the camera, or a change of focus.
  [[nodiscard]] PULVINAR_PORTABLE bool has_worse_fit() const {
    constexpr float kLeastFall = 0.25F;
    int worse = 0;
    for (int tile = 0; tile < kTiles; ++tile) {
      const float fit = findings.fits[tile];
      worse += static_cast<int>(fit >= 0 && fit < scene.fits[tile] - kLeastFall);
    }
    return 2 * worse > kTiles;
  }

  /// In grey levels.
  [[nodiscard]] PULVINAR_PORTABLE float jump_of_light() const {
    constexpr float kUsualColor = 10;
    const Lighting& now = findings.lighting;
    float jump = 0;
    for (int bin = 0; bin < kToneBins; ++bin) {
      const float level = findings.tones[bin].level;
      jump += std::abs(relit(now, 0, level) - relit(scene.expected, 0, level)) *
              static_cast<float>(frame.sums().samples[bin]) / kSamples;
    }
    for (int i = 0; i < 2; ++i) {
      jump += std::abs(now.color_gain[i] - scene.expected.color_gain[i]) * kUsualColor;
    }
    return jump;
  }
};

}  // namespace pulvinar::kernels::novelty
