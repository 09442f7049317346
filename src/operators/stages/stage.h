#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "core/parameter.h"
#include "models/regions/grid.h"
#include "models/view/layers.h"
#include "operators/device_context.h"

namespace pulvinar::operators {

/// One frame, as a stage gets it.
struct Shot {
  Picture picture;                     ///< On the context's device.
  const models::Grid* heat = nullptr;  ///< On the host, if the stage reads it.
  bool cut = false;                    ///< Whether the saliency model, if it runs, has found one.
};

/// What a stage makes of a frame. Its work may still be under way in the context's queue.
struct Yield {
  std::string json{};  ///< One value for the frame's record, or nothing.
  models::Layers layers{};
};

/// An operator that takes one stream's frames in order. It gets the same context for all of them,
/// and they have one format. Making it takes nothing of a device.
class Stage {
 public:
  virtual ~Stage() = default;

  [[nodiscard]] virtual bool reads_heat() const { return false; }

  /// Whether it yields a picture, which the stages after it then get in place of the frame.
  [[nodiscard]] virtual bool changes_picture() const { return false; }

  virtual Yield run(DeviceContext& context, const Shot& shot) = 0;
};

struct StageKind {
  std::string_view name;  ///< Also that of its command.
  std::string_view summary;
  std::vector<Parameter> parameters;

  /// Throws UsageError for a bad choice.
  std::unique_ptr<Stage> (*make)(const ParameterValues&);

  /// Pairs of a purpose and a command line, for the command's help.
  std::vector<std::array<std::string_view, 2>> examples{};

  /// What its command chooses, unless the user says otherwise.
  ParameterText in_command{};
};

template <class Own>
std::unique_ptr<Stage> make_stage(const ParameterValues& values) {
  return std::make_unique<Own>(values);
}

std::span<const StageKind> stage_kinds();

}  // namespace pulvinar::operators
