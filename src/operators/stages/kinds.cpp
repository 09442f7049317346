#include "operators/stages/stage.h"

namespace pulvinar::operators {

#define PULVINAR_STAGE(name) StageKind name##_stage();
#include "operators/stages/kinds.inc"
#undef PULVINAR_STAGE

std::span<const StageKind> stage_kinds() {
#define PULVINAR_STAGE(name) name##_stage(),
  static const std::vector<StageKind> all{
#include "operators/stages/kinds.inc"
  };
#undef PULVINAR_STAGE
  return all;
}

}  // namespace pulvinar::operators
