#include "operators/features.h"

#include <algorithm>
#include <cmath>

namespace pulvinar::operators {
namespace {

namespace rules = kernels::features;

struct PyramidLevel {
  Size size;
  int end;  ///< One past its last slot among a picture's corners.
};

/// A level's share of the corners falls more slowly than its area, to leave enough for a zoom.
std::vector<PyramidLevel> pyramid_for(Size picture, const FeatureSettings& settings) {
  constexpr int kLeastSide = 32;
  constexpr double kShareOfLast = 0.65;
  std::vector<PyramidLevel> pyramid;
  for (int level = 0; level < std::min(settings.levels, settings.count); ++level) {
    const double shrink = std::exp2(-0.5 * level);
    const Size size{static_cast<int>(std::lround(picture.width * shrink)),
                    static_cast<int>(std::lround(picture.height * shrink))};
    if (level > 0 && std::min(size.width, size.height) < kLeastSide) break;
    pyramid.push_back({size, 0});
  }
  const auto levels = static_cast<int>(pyramid.size());
  for (int through = 1; through <= levels; ++through) {
    const double share =
        (1 - std::pow(kShareOfLast, through)) / (1 - std::pow(kShareOfLast, levels));
    pyramid[through - 1].end =
        through + static_cast<int>(std::lround(share * (settings.count - levels)));
  }
  return pyramid;
}

PlaneBatch<int> match_slots(DeviceContext& context, const FeatureSet& first,
                            const FeatureSet& second, MatchLimits limits) {
  const auto [places, pairs] = first.corners.size();
  const auto likenesses = context.take<float>({second.corners.size().width, places}, pairs);
  const auto matches = context.take<rules::Match>({places, pairs});
  const auto partners = context.take<int>({places, pairs});
  context.kernels().compare_vectors(context.space(), first.descriptors.view(),
                                    second.descriptors.view(), likenesses.view());
  context.sweep(rules::ChooseMatches{first.corners[0], second.corners[0], likenesses.view(), limits,
                                     matches[0]},
                {places, 1}, pairs);
  context.sweep(rules::KeepBestMatches{matches[0], partners[0]}, {places, 1}, pairs);
  return partners;
}

/// One picture's corners without its empty slots, in the host's memory.
struct PackedFeatures {
  PackedFeatures(DeviceContext& context, const FeatureSet& all, int picture) {
    for (int slot = 0; slot < all.corners.size().width; ++slot) {
      if (all.corners[0](slot, picture).scale > 0) slots.push_back(slot);
    }
    if (slots.empty()) return;
    const auto count = static_cast<int>(slots.size());
    set = {context.take<Corner>({count, 1}),
           context.take<float>({rules::kDescriptorLength, count})};
    for (int index = 0; index < count; ++index) {
      set.corners[0](index, 0) = all.corners[0](slots[index], picture);
      std::copy_n(all.descriptors[picture].row(slots[index]), rules::kDescriptorLength,
                  set.descriptors[0].row(index));
    }
  }

  std::vector<int> slots;
  FeatureSet set;
};

}  // namespace

FeatureSettings::FeatureSettings(const ParameterValues& values)
    : count(values.integer("count")),
      levels(values.integer("levels")),
      strength(static_cast<float>(values.number("strength"))),
      ratio(static_cast<float>(values.number("ratio"))) {}

FeatureSet find_features(DeviceContext& context, Pictures pictures,
                         const FeatureSettings& settings) {
  constexpr int kBorder = 8;  // Nearer to it, much of a descriptor would be repeated pixels.
  static const Plan harris =
      plan_of({"dx(v)", "dy(v)",
               "gauss2(square(dx(v))) * gauss2(square(dy(v))) - square(gauss2(dx(v) * dy(v)))"
               "- 0.05 * square(gauss2(square(dx(v))) + gauss2(square(dy(v))))"});
  const Size size = pictures[0].format.size;
  const auto count = static_cast<int>(pictures.size());
  const auto peaks = context.take<kernels::Peak>({settings.count, count});
  FeatureSet found{context.take<Corner>(peaks.size()),
                   context.take<float>({rules::kDescriptorLength, settings.count}, count)};

  rules::Describe describe{{}, peaks[0], found.corners[0], found.descriptors.view()};
  std::vector<PlaneBatch<float>> gradients;
  for (int index = 0, start = 0; const PyramidLevel& level : pyramid_for(size, settings)) {
    const auto planes = context.evaluate(harris, context.grey(pictures, level.size).view());
    context.kernels().pick_peaks(
        context.space(), planes[2].view(), {std::pow(settings.strength, 4.0F), kBorder},
        {peaks.data() + start, {level.end - start, count}, settings.count});
    gradients.insert(gradients.end(), {planes[0], planes[1]});
    const Point scale{static_cast<float>(size.width) / level.size.width,
                      static_cast<float>(size.height) / level.size.height};
    describe.levels[index++] = {planes[0].view(), planes[1].view(), scale, start = level.end};
  }
  context.sweep(describe, {settings.count, 1}, count);
  return found;
}

PlaneBatch<int> match_features(DeviceContext& context, const FeatureSet& first,
                               const FeatureSet& second, MatchLimits limits) {
  // To learn which slots are empty, the host would have to wait for a GPU.
  if (!context.queue().device().shares_host_memory())
    return match_slots(context, first, second, limits);
  const auto partners = context.take<int>(first.corners.size());
  std::fill_n(partners.data(), partners.size().area(), rules::kNoMatch);
  for (int pair = 0; pair < partners.size().height; ++pair) {
    const PackedFeatures from(context, first, pair);
    const PackedFeatures to(context, second, pair);
    if (from.slots.empty() || to.slots.empty()) continue;
    const PlaneBatch<int> packed = match_slots(context, from.set, to.set, limits);
    for (int index = 0; const int slot : from.slots) {
      const int partner = packed[0](index++, 0);
      if (partner != rules::kNoMatch) partners[0](slot, pair) = to.slots[partner];
    }
  }
  return partners;
}

Feature to_feature(const Corner& corner) {
  const float degrees = std::fmod(corner.radians * (360 / kernels::kRadiansPerTurn) + 360, 360.0F);
  return {corner.place, corner.scale, degrees, corner.strength, {}};
}

std::vector<Feature> list_features(DeviceContext& context, const Picture& picture,
                                   const FeatureSettings& settings) {
  const FeatureSet found = find_features(context, {&picture, 1}, settings);
  const std::vector<float> descriptors = context.download(found.descriptors);
  std::vector<Feature> features;
  for (auto next = descriptors.begin(); const Corner& corner : context.download(found.corners)) {
    if (corner.scale > 0) {
      Feature& feature = features.emplace_back(to_feature(corner));
      std::copy_n(next, rules::kDescriptorLength, feature.descriptor.begin());
    }
    next += rules::kDescriptorLength;
  }
  return features;
}

std::vector<Match> list_matches(DeviceContext& context, const Picture& first, const Picture& second,
                                const FeatureSettings& settings) {
  const FeatureSet from = find_features(context, {&first, 1}, settings);
  const FeatureSet to = find_features(context, {&second, 1}, settings);
  const std::vector<int> partners =
      context.download(match_features(context, from, to, {settings.ratio}));
  const std::vector<Corner> starts = context.download(from.corners);
  const std::vector<Corner> ends = context.download(to.corners);
  std::vector<Match> matches;
  for (std::size_t i = 0; i < partners.size(); ++i) {
    if (partners[i] != rules::kNoMatch)
      matches.push_back({starts[i].place, ends[partners[i]].place});
  }
  return matches;
}

}  // namespace pulvinar::operators
