#pragma once

#include <optional>

#include "operators/features.h"

namespace pulvinar::operators {

using Homography = kernels::projective::Matrix<double>;

inline constexpr std::array kRegistrationParameters{
    models::Parameter{"count", "N", "3000", kFeatureParameters[0].help},
    models::Parameter{"levels", "N", "6", kFeatureParameters[1].help},
    models::Parameter{"strength", "X", "0.5", kFeatureParameters[2].help},
    models::Parameter{"ratio", "X", "0.85", kFeatureParameters[3].help},
    models::Parameter{"coarse", "", "", "Fit the corners alone, and do not refine on the pixels"},
};

struct RegistrationSettings {
  explicit RegistrationSettings(const models::Choices& choices)
      : features(choices), refined(!choices.is_on("coarse")) {}

  FeatureSettings features;
  bool refined;
};

/// A picture on the device, and its corners.
struct Snapshot {
  Snapshot(DeviceContext& context, const Picture& source, const RegistrationSettings& settings)
      : picture(source), features(find_features(context, {&source, 1}, settings.features)) {}

  Picture picture;
  FeatureSet features;
};

/// None if too few corners agree on a transform. It waits for the device.
std::optional<Registration> register_views(DeviceContext& context, const Snapshot& first,
                                           const Snapshot& second,
                                           const RegistrationSettings& settings);

/// The same, but it throws Error with the likely causes.
Registration register_pictures(DeviceContext& context, const Picture& first, const Picture& second,
                               const RegistrationSettings& settings);

}  // namespace pulvinar::operators
