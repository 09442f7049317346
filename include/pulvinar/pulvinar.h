#pragma once

// The whole API. It needs C++17, and docs/library.md is its manual.

#include "pulvinar/engine.h"
#include "pulvinar/error.h"
#include "pulvinar/findings.h"
#include "pulvinar/frame.h"
#include "pulvinar/library.h"
#include "pulvinar/options.h"
#include "pulvinar/pipeline.h"
#include "pulvinar/processor.h"
#include "pulvinar/recogniser.h"
#include "pulvinar/result.h"
#include "pulvinar/stage.h"
#include "pulvinar/vision.h"
