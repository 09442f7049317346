#include "operators/filter.h"
#include "operators/filter_text.h"
#include "operators/stages/stage.h"

namespace pulvinar::operators {

// The real kinds would bring every kernel with them. This one has the only text that is parsed.
std::span<const StageKind> stage_kinds() {
  static const std::array all{
      StageKind{"filter", "", {kFilterParameters[0]}, [](const ParameterValues& values) {
                  parse_filters(values.text("chain"));
                  return std::unique_ptr<Stage>();
                }}};
  return all;
}

}  // namespace pulvinar::operators
