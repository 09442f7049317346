#pragma once

#include <span>

#include "options/option.h"

namespace pulvinar::watch {

using OptionList = std::span<const options::Option* const>;

/// Those of `run`, and those of recording, the event store and the API.
OptionList rig_options();

/// Those that each camera may have its own value of.
OptionList camera_options();

/// Those that cannot change while the rig runs.
OptionList fixed_options();

/// Those that the API may set. None of them can name a file.
OptionList api_options();

options::Settings default_settings();

}  // namespace pulvinar::watch
