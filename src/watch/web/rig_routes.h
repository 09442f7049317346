#pragma once

#include <optional>

#include "serve/http.h"
#include "watch/rig.h"

namespace pulvinar::watch {

/// What a rig adds to the server: its cameras and events for the page, and the API. None for any
/// other path.
std::optional<serve::Reply> answer_for_rig(CameraRig& rig, const serve::Request& request);

}  // namespace pulvinar::watch
