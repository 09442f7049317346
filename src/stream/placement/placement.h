#pragma once

#include <span>
#include <string>
#include <vector>

#include "options/settings.h"
#include "stream/analysis/analysis.h"
#include "stream/analysis/site.h"
#include "stream/job.h"

namespace pulvinar::stream {

using Units = std::vector<const Unit*>;

/// Reads the recogniser that the settings name. Null if they name none.
std::shared_ptr<models::UpdatableRecogniser> read_updatable_recogniser(
    const options::Settings& settings);

Needs needs_of(std::span<const Job> jobs, const options::Settings& settings);

/// The placement that was asked for, or the one that suits the jobs. Throws UsageError if a stage
/// is pinned to a device that is not among `units`, or under another placement than `pathways`.
options::Placement choose_placement(std::span<const Job> jobs, const options::Settings& settings,
                                    const Units& units);

/// Gives each stage that is needed a unit of its own, as far as `units` go. A stage whose pin is
/// among them gets that one.
Site spread_pathways(const Units& units, const options::Settings& settings, const Needs& needs);

/// The last of `units` that has the pin; or else the last GPU; or else the last.
const Unit& recognition_unit(const Units& units, const std::optional<devices::DeviceId>& pin);

/// Takes the recognition's unit out of `units`, and returns it, if the analysis can spare it: under
/// `pathways`, or if it is pinned. Otherwise it returns null.
const Unit* spare_for_recognition(Units& units, const options::Settings& settings,
                                  options::Placement placement);

/// The number of inputs that `unit` should decode at once: files, or segments of one.
int decoders_for(const Unit& unit, bool encoding);

/// Such as "cuda:0", or "static on cuda:1, dynamic on cuda:0, fusion on cuda:1".
std::string describe(const Site& site);

}  // namespace pulvinar::stream
