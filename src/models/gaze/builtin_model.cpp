#include "models/gaze/gaze_model.h"

// .incbin embeds a megabyte at once, whereas an array initialiser takes seconds to compile.
asm(".pushsection .rodata\n"
    "pulvinar_gaze_begin: .incbin \"" PULVINAR_GAZE_WEIGHTS
    "\"\n"
    "pulvinar_gaze_end:\n"
    ".popsection");

extern "C" [[gnu::visibility("hidden")]] const char pulvinar_gaze_begin[];
extern "C" [[gnu::visibility("hidden")]] const char pulvinar_gaze_end[];

namespace pulvinar::models {

GazeModel builtin_gaze_model() {
  return parse_gaze_model({pulvinar_gaze_begin, pulvinar_gaze_end});
}

}  // namespace pulvinar::models
