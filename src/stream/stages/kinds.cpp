#include "stream/stages/operator.h"

namespace pulvinar::stream {

#define PULVINAR_STAGE(name) OperatorKind name##_kind();
#include "stream/stages/kinds.inc"
#undef PULVINAR_STAGE

std::span<const OperatorKind> operator_kinds() {
#define PULVINAR_STAGE(name) name##_kind(),
  static const std::vector<OperatorKind> all{
#include "stream/stages/kinds.inc"
  };
#undef PULVINAR_STAGE
  return all;
}

}  // namespace pulvinar::stream
