#include "stream/outputs/crew.h"

#include <fmt/core.h>

#include <algorithm>
#include <future>
#include <utility>

#include "core/error.h"
#include "core/text.h"
#include "devices/blocking_copier.h"
#include "operators/stages/stage.h"

namespace pulvinar::stream {
namespace {

/// A picture, and the device that has it.
struct Held {
  devices::PictureBuffer buffer;
  devices::Device* device;
};

}  // namespace

/// One stage at its place of work.
struct Crew::Hand {
  Hand(const operators::StageSpec& spec, const Unit& place, Observers observers,
       std::optional<int> stream)
      : unit(place),
        clock(observers, spec.key(), place.label, stream),
        context(*place.device),
        stage(spec.make()) {}

  /// The masks go to `drawer`, or are dropped if that is null.
  operators::Yield work(const Held& source, const models::Grid* heat, bool cut,
                        devices::Device* drawer) {
    const StageClock::Scope scope(clock);
    const auto picture = copier.copy(source.buffer, *source.device, *unit.device);
    operators::Yield yield = stage->run(context, {picture.picture, heat, cut});
    context.queue().finish();
    if (drawer == nullptr) yield.layers.masks.clear();
    for (auto& mask : yield.layers.masks)
      mask.pixels = copier.copy(mask.pixels, *unit.device, *drawer);
    return yield;
  }

  const Unit& unit;
  StageClock clock;
  devices::BlockingCopier copier;
  operators::DeviceContext context;
  std::unique_ptr<operators::Stage> stage;
};

Crew::Crew(Rig& rig, std::span<const operators::StageSpec> specs, const Unit& home,
           std::optional<int> stream)
    : rig_(rig),
      specs_(specs.begin(), specs.end()),
      home_(home),
      stream_(stream),
      hands_(specs.size()) {}

Crew::~Crew() = default;

// A stage stays where it is until that unit fails. It then starts afresh on another.
void Crew::place(const Unit& holder) {
  const Units units = rig_.working_units();
  if (units.empty()) throw DeviceError("every device has failed; see 'pulvinar devices'");
  const auto works = [&](const Unit& unit) { return std::ranges::count(units, &unit) > 0; };
  const Unit* usual = works(holder) ? &holder : works(home_) ? &home_ : units.front();
  for (std::size_t index = 0; index < specs_.size(); ++index) {
    if (hands_[index] && works(hands_[index]->unit)) continue;
    // Stages with one pin take turns among the logical devices of that hardware.
    const auto& pin = specs_[index].device;
    Units pinned = units;
    std::erase_if(pinned, [&](const Unit* unit) { return unit->device->id() != pin; });
    const auto turn =
        std::ranges::count(std::span(specs_).first(index), pin, &operators::StageSpec::device);
    const Unit* unit = pinned.empty() ? usual : pinned[turn % pinned.size()];
    hands_[index] = std::make_unique<Hand>(specs_[index], *unit, rig_.observers(), stream_);
  }
}

Crew::Findings Crew::run(const media::Frame& frame, const models::Grid* heat, bool cut,
                         bool drawn) {
  const Unit& holder = rig_.unit_of(frame.device);
  place(holder);
  devices::Device* drawer = drawn ? holder.device.get() : nullptr;

  Held source{frame.buffer, holder.device.get()};
  Hand* last_filter = nullptr;
  std::vector<std::future<operators::Yield>> yields;
  for (const auto& owned : hands_) {
    Hand& hand = *owned;
    const auto work = [=, &hand] { return hand.work(source, heat, cut, drawer); };
    if (hand.stage->changes_picture()) {
      source = {work().layers.picture, hand.unit.device.get()};
      last_filter = &hand;
      yields.emplace_back();
    } else {
      const bool beside = &hand.unit != &hands_.back()->unit;
      yields.push_back(std::async(beside ? std::launch::async : std::launch::deferred, work));
    }
  }

  for (const auto& yield : yields) {  // Those that are left to this thread go first.
    if (yield.valid() && yield.wait_for(std::chrono::seconds(0)) == std::future_status::deferred)
      yield.wait();
  }
  Findings findings;
  models::Layers& all = findings.layers;
  std::vector<std::string> members;
  for (std::size_t index = 0; index < yields.size(); ++index) {
    if (!yields[index].valid()) continue;
    const auto [json, layers] = yields[index].get();
    if (!json.empty()) members.push_back(fmt::format(R"("{}":{})", specs_[index].key(), json));
    if (!drawn) continue;
    all.on_black |= layers.on_black;
    all.marks.insert(all.marks.end(), layers.marks.begin(), layers.marks.end());
    all.masks.insert(all.masks.end(), layers.masks.begin(), layers.masks.end());
  }
  if (last_filter != nullptr && drawn)
    all.picture = last_filter->copier.copy(source.buffer, *source.device, *drawer);
  findings.json = joined(members, ",");
  return findings;
}

}  // namespace pulvinar::stream
