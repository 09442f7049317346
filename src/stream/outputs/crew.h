#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "media/frame.h"
#include "models/regions/grid.h"
#include "models/view/layers.h"
#include "operators/stages/stage_spec.h"
#include "stream/placement/rig.h"

namespace pulvinar::stream {

/// Runs the stages that the user has added to one stream, each on its unit. Those on different
/// units work on a frame at the same time, unless one needs the picture that another makes.
class Crew {
 public:
  struct Findings {
    std::string json;       ///< The members of a record's "stages", without the braces.
    models::Layers layers;  ///< On the frame's device.
  };

  /// Stages that are not pinned run on the GPU that holds the frames, or else on `home`.
  Crew(Rig& rig, std::span<const operators::StageSpec> specs, const Unit& home,
       std::optional<int> stream = {});
  ~Crew();

  /// Frames must come in order. The latest may come again, as after a DeviceError. It waits for
  /// devices, so it is not for the graph's workers. Unless it is `drawn`, there are no layers.
  Findings run(const media::Frame& frame, const models::Grid* heat, bool cut, bool drawn);

 private:
  struct Hand;

  void place(const Unit& holder);

  Rig& rig_;
  std::vector<operators::StageSpec> specs_;
  const Unit& home_;
  std::optional<int> stream_;
  std::vector<std::unique_ptr<Hand>> hands_;  ///< One for each of the specs.
};

}  // namespace pulvinar::stream
