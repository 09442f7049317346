#pragma once

#include <array>
#include <cstddef>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "devices/plane_batch.h"
#include "models/gaze/gaze_fusion.h"
#include "models/regions/grid.h"
#include "models/regions/map_summary.h"
#include "models/saliency/dynamic_pathway.h"
#include "models/view/view.h"

namespace pulvinar::models {
class UpdatableRecogniser;
}

namespace pulvinar::stream {

using models::Pathway;

template <class T>
struct PerPathway : std::array<T, 3> {
  T& operator[](Pathway pathway) { return this->at(static_cast<std::size_t>(pathway)); }
  const T& operator[](Pathway pathway) const { return this->at(static_cast<std::size_t>(pathway)); }
};

/// What a run's outputs need of the model. The rest is not computed.
struct Needs {
  Pathway pathway = Pathway::fused;  ///< The one of the records and the maps.
  bool all_pathways = false;         ///< For the panel.
  bool regions = true;               ///< Regions and drawings, which need the cuts too.
  bool map = false;
  std::shared_ptr<const models::GazeModel> gaze{};  ///< Null for the classic model.
  bool resident_map = false;  ///< The map is also kept on the unit that made it.
  std::shared_ptr<models::UpdatableRecogniser>
      recogniser{};  ///< Null unless regions are to be named.
  std::optional<devices::DeviceId> recognition_device{};
  bool stages = false;   ///< The user's, which need the pictures.
  bool saliency = true;  ///< Without it no pathway runs, and frames only pass through.

  [[nodiscard]] std::vector<Pathway> shown() const {
    if (!saliency) return {};
    if (!all_pathways) return {pathway};
    return {Pathway::static_only, Pathway::dynamic_only, Pathway::fused};
  }
  [[nodiscard]] bool shows(Pathway one) const {
    return saliency && (all_pathways || pathway == one);
  }
  [[nodiscard]] bool fusion() const { return shows(Pathway::fused); }
  [[nodiscard]] bool appearance_pathway() const { return gaze && fusion(); }
  [[nodiscard]] bool static_pathway() const { return fusion() || shows(Pathway::static_only); }
  [[nodiscard]] bool dynamic_pathway() const {
    return fusion() || regions || shows(Pathway::dynamic_only);
  }
};

/// What the model found in one frame, on the host, as far as it is needed.
struct Analysis {
  std::exception_ptr failure;
  bool cut = false;
  PerPathway<models::MapSummary> summaries;
  models::Grid map;
  std::shared_ptr<const float> resident_map;  ///< On the fusion's unit. It holds its whole batch.
};

/// What the stages remember of one feed. Each part is for its own stage alone.
struct History {
  models::MotionHistory motion;
  models::GazeHistory gaze;
};

/// One frame to analyse.
struct Request {
  devices::PlaneBatch<float> luma;   ///< Complete, on the host or on the site's home unit.
  devices::PlaneBatch<float> color;  ///< In the same place, if the appearance pathway runs.
  Size picture;
  std::shared_ptr<History> history;
  float speed_scale = 1;
  bool patient = false;  ///< May wait for a fuller batch, until somebody calls `hurry`.
  const void* sender = nullptr;
  std::function<void(Analysis)> done;  ///< Called on a worker: it must be brief, and not throw.
};

}  // namespace pulvinar::stream
