#include <cmath>

#include "eval/dataset.h"
#include "fuzzer.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  namespace eval = pulvinar::eval;
  namespace fuzz = pulvinar::fuzz;
  fuzz::accepts([&] {
    for (const eval::Clip& clip : eval::parse_clips(fuzz::as_text(data, size), "clips.csv")) {
      fuzz::require(clip.size.area() > 0 && clip.rate > 0 && clip.frames > 0, "a clip has extent");
    }
  });
  fuzz::accepts([&] {
    for (const auto& [start, duration, x, y] :
         eval::parse_fixations(fuzz::as_text(data, size), "gaze.csv").all) {
      fuzz::require(std::isfinite(start + duration + x + y), "a fixation is finite");
    }
  });
  return 0;
}
