#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "models/labels/updatable_recogniser.h"
#include "options/settings.h"
#include "pulvinar/recogniser.h"

struct pulvinar::Recogniser::State {
  std::shared_ptr<models::UpdatableRecogniser> recogniser;
  std::vector<devices::DeviceId> devices;
  std::optional<devices::DeviceId> pin;
};

namespace pulvinar::api {

/// Throws UsageError if there is no recogniser.
Recogniser make_recogniser(std::shared_ptr<models::UpdatableRecogniser> recogniser,
                           const options::Settings& settings);

}  // namespace pulvinar::api
