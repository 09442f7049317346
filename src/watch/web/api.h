#pragma once

#include "serve/http.h"
#include "watch/rig.h"

namespace pulvinar::watch {

/// Answers a request for a path below /api/.
serve::Reply answer_api(CameraRig& rig, const serve::Request& request);

}  // namespace pulvinar::watch
