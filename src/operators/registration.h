#pragma once

#include <optional>

#include "operators/features.h"

namespace pulvinar::operators {

using Homography = kernels::projective::Matrix<double>;

inline constexpr std::array kRegistrationParameters{
    kFeatureParameters[0].with_default("3000"),
    kFeatureParameters[1].with_default("6"),
    kFeatureParameters[2].with_default("0.5"),
    kFeatureParameters[3].with_default("0.85"),
    Parameter::flag("coarse", "Fit the corners alone, and do not refine on the pixels"),
};

struct RegistrationSettings {
  explicit RegistrationSettings(const ParameterValues& values)
      : features(values), refined(!values.flag("coarse")) {}

  FeatureSettings features;
  bool refined;
};

/// A picture on the device, and its corners.
struct PictureFeatures {
  PictureFeatures(DeviceContext& context, const Picture& source,
                  const RegistrationSettings& settings)
      : picture(source), features(find_features(context, {&source, 1}, settings.features)) {}

  Picture picture;
  FeatureSet features;
};

/// None if too few corners agree on a transform. It waits for the device.
std::optional<Registration> register_views(DeviceContext& context, const PictureFeatures& first,
                                           const PictureFeatures& second,
                                           const RegistrationSettings& settings);

/// The same, but it throws Error with the likely causes.
Registration register_pictures(DeviceContext& context, const Picture& first, const Picture& second,
                               const RegistrationSettings& settings);

}  // namespace pulvinar::operators
