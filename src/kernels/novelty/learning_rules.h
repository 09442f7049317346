#pragma once

#include <cmath>

#include "kernels/novelty/cell_classes.h"

/// Updates each cell's memory from a frame, and writes the map.
namespace pulvinar::kernels::novelty {

/// Keeps a value that fades from becoming so small that a processor slows down on it.
inline constexpr float kAboveDenormals = 1e-6F;

/// Decides on a cell, and replaces its background if that is stale or has expired.
struct ClassifyCells {
  const Frame& frame;

  PULVINAR_PORTABLE void operator()(Place at) const {
    const int cell = frame.index(at.x, at.y);
    if (frame.findings().restarts) return restart(cell);
    const CellClass kind = classify_cell(frame, at);
    frame.flags(kCellClass)[cell] = static_cast<std::uint8_t>(kind);
    if (kind == CellClass::expired || frame.state(kHasCovered)[cell] != 0) {
      update_covered(cell, kind == CellClass::expired);
    }
    if (kind == CellClass::background || kind == CellClass::enclosed) return;
    if (frame.findings().trusted) count_onsets(cell, kind);
    // When colour returns after infrared, that of the background under a thing is unknown.
    if (frame.findings().light_jumps && 4 * frame.sums().changed_samples > kSamples &&
        frame.state(kHeldSeconds)[cell] > 0) {
      frame.state(kColorlessSeconds)[cell] = 1;
    }
    if (kind != CellClass::stale && kind != CellClass::expired) return;
    for (int channel = 0; channel < kChannels; ++channel) {
      frame.state(kBackground + channel)[cell] += frame.difference(channel, cell);
    }
  }

  /// A larger thing clears the count, so that a busy path does not become restless.
  PULVINAR_PORTABLE void count_onsets(int cell, CellClass kind) const {
    constexpr float kOnsetsPerSecond = 5;  // Of clutter that keeps changing.
    float& onsets = frame.state(kOnsets)[cell];
    if (!Assessment(frame, cell).is_small()) {
      if (kind == CellClass::thing) onsets = 0;
    } else if (kind == CellClass::thing) {
      onsets += as_number(frame.state(kHeldSeconds)[cell] == 0);
    } else if (frame.state(kStillSeconds)[cell] == 0) {
      onsets += lesser(kOnsetsPerSecond * frame.slot.seconds, 1);
    }
  }

  /// What was covered first follows the light, and is dropped once it is the background again.
  PULVINAR_PORTABLE void update_covered(int cell, bool expired) const {
    const Findings& findings = frame.findings();
    float gap = 0;
    for (int channel = 0; channel < kChannels; ++channel) {
      const float background = frame.state(kBackground + channel)[cell];
      float& covered = frame.state(kCovered + channel)[cell];
      if (frame.state(kHasCovered)[cell] == 0) covered = background;
      gap += std::abs(covered - background);
      covered = mix(covered, relit(findings.lighting, channel, covered), findings.rate);
    }
    frame.state(kHasCovered)[cell] = expired || gap > frame.work(kThreshold)[cell] / 2 ? 1 : 0;
  }

  /// Leaves nothing for Learn to change.
  PULVINAR_PORTABLE void restart(int cell) const {
    frame.flags(kCellClass)[cell] = static_cast<std::uint8_t>(CellClass::stale);
    for (int plane = 0; plane < kStatePlanes; ++plane) frame.state(plane)[cell] = 0;
    for (int channel = 0; channel < kChannels; ++channel) {
      const auto value = static_cast<float>(frame.input(channel)[cell] - (channel == 0 ? 0 : 128));
      frame.state(kBackground + channel)[cell] = frame.work(kObserved + channel)[cell] =
          frame.work(kPredicted + channel)[cell] = value;
    }
  }
};

/// Scores the things. The background under them only follows the light, and elsewhere the frame.
struct Learn {
  static constexpr int kReach = 0;
  static constexpr float kWarmUpSeconds = 0.5F;

  const Frame& frame;
  Point shift = frame.findings().shift;
  float seconds = frame.slot.seconds;
  float rate = frame.findings().rate;
  float variance_rate = frame.findings().variance_rate;
  /// A changed cell may be a faint part of a thing, so it is learned more slowly.
  float changed_share = frame.findings().light_jumps ? 1 : 0.25F;
  float scored = as_number(frame.findings().trusted && frame.scene().age >= kWarmUpSeconds);

  PULVINAR_PORTABLE void operator()(Place at) const {
    constexpr float kHalfScore = 32;  // Grey levels.
    const int cell = frame.index(at.x, at.y);
    const auto kind = static_cast<CellClass>(frame.flags(kCellClass)[cell]);
    const float thing = as_number(kind == CellClass::thing);
    const float doubtful = as_number(kind == CellClass::doubtful);
    const float enclosed = as_number(kind == CellClass::enclosed);
    const float changed = as_number(frame.flags(kChanged)[cell] != 0);
    const float shown = in_view(frame.grid, shift, at.x, at.y);

    const float contrast = frame.contrast(cell);
    frame.work(kScore)[cell] = scored * thing * contrast / (contrast + kHalfScore);

    time_stillness(cell, as_number(kind != CellClass::background) - enclosed);
    frame.state(kDoubtSeconds)[cell] = doubtful * (frame.state(kDoubtSeconds)[cell] + seconds);
    float& held = frame.state(kHeldSeconds)[cell];
    held = (thing + doubtful) * held + thing * seconds;
    float& onsets = frame.state(kOnsets)[cell];
    onsets = greater(mix(onsets, 0, share_of(seconds, kOnsetSeconds)), kAboveDenormals);

    const float usual =
        as_number(std::abs(frame.difference(0, cell)) <= frame.work(kThreshold)[cell]);
    float& colorless = frame.state(kColorlessSeconds)[cell];
    const float color_rate = greater(rate, as_number(colorless > 0));
    colorless = greater(colorless - (1 - changed) * seconds, 0);
    learn_variance(cell,
                   shown * greater(as_number(kind == CellClass::clutter), usual * (1 - changed)));
    const float share = shown * (1 - thing - doubtful - enclosed) * mix(1, changed_share, changed);
    for (int channel = 0; channel < kChannels; ++channel) {
      float& value = frame.state(kBackground + channel)[cell];
      const float predicted = frame.work(kPredicted + channel)[cell];
      value = mix(value, predicted + share * frame.difference(channel, cell) + kAboveDenormals,
                  channel == 0 ? rate : color_rate);
    }
  }

  PULVINAR_PORTABLE void time_stillness(int cell, float foreground) const {
    const float difference = frame.difference(0, cell);
    float& earlier = frame.state(kStillDifference)[cell];
    const float stays =
        foreground * as_number(std::abs(difference - earlier) < frame.work(kThreshold)[cell]);
    earlier = mix(difference, earlier, stays);
    frame.state(kStillSeconds)[cell] = stays * (frame.state(kStillSeconds)[cell] + seconds);
  }

  PULVINAR_PORTABLE void learn_variance(int cell, float share) const {
    const float deviation =
        lesser(std::abs(frame.difference(0, cell)), 2 * frame.work(kThreshold)[cell]);
    float& variance = frame.state(kVariance)[cell];
    variance = mix(variance, deviation * deviation + kAboveDenormals, share * variance_rate);
  }
};

/// The scores go back to where the frame shows them. A place is one row's pixels of a cell.
struct WriteMap {
  static constexpr int kReach = kMostShift + 1;

  const Frame& frame;
  Point shift = frame.findings().shift;

  PULVINAR_PORTABLE void operator()(Place at) const {
    const int row = frame.clamped(0, at.y / kCellSide - rounded(shift.y));
    const float score = frame.work(kScore)[row + at.beside(-rounded(shift.x))];
    float* pixels = frame.map + (at.y * frame.analysis.width + kCellSide * at.x);
    pixels[0] = score;
    if (at.inner || kCellSide * at.x + 1 < frame.analysis.width) pixels[1] = score;
  }
};

}  // namespace pulvinar::kernels::novelty
