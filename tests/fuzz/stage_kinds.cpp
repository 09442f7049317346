#include "operators/filter.h"
#include "operators/filter_text.h"
#include "stream/stages/operator.h"

namespace pulvinar::stream {

// The real kinds would bring every kernel with them. This one has the only text that is parsed.
std::span<const OperatorKind> operator_kinds() {
  static const std::array all{
      OperatorKind{"filter", "", {operators::kFilterParameters[0]}, [](const OperatorSetup& setup) {
                     operators::parse_filters(setup.values.text("chain"));
                     return Operator{};
                   }}};
  return all;
}

}  // namespace pulvinar::stream
