#include "pulvinar/processor.h"

#include <fmt/core.h>

#include <algorithm>

#include "api/access.h"
#include "api/recogniser_state.h"
#include "api/session.h"
#include "core/error.h"
#include "devices/context_keeper.h"
#include "options/option.h"

namespace pulvinar {

using devices::ContextKeeper;

struct [[gnu::visibility("hidden")]] Processor::State {
  Options options;
  api::Session session;
};

Processor::Processor(const Options& options, int stream) {
  const ContextKeeper keeper;
  const options::Settings& settings = api::Access::state_of(options).settings;
  options::check_consistency(settings);
  // NOLINTNEXTLINE(modernize-make-unique): a Session cannot be moved.
  state_.reset(new State{options, {api::SharedRig::open(settings), settings, stream}});
}

Processor::Processor(Processor&&) noexcept = default;

Processor& Processor::operator=(Processor&& other) noexcept {
  const ContextKeeper keeper;
  state_ = std::move(other.state_);
  return *this;
}

Processor::~Processor() {
  const ContextKeeper keeper;
  state_.reset();
}

Result Processor::process(const Frame& frame) {
  if (pending() > 0) throw UsageError("results are pending; pop or discard them first");
  push(frame);
  return pop().value();
}

void Processor::push(const Frame& frame) {
  const ContextKeeper keeper;
  state_->session.push(frame);
}

std::optional<Result> Processor::pop() {
  const ContextKeeper keeper;
  return state_->session.pop();
}

void Processor::discard() {
  const ContextKeeper keeper;
  state_->session.discard();
}

int Processor::pending() const {
  return state_->session.pending();
}

int Processor::ideal_pending() const {
  return state_->session.depth();
}

void Processor::draw(const Result& result, const Frame& frame, const Canvas& canvas) {
  const ContextKeeper keeper;
  state_->session.draw(result, frame, canvas);
}

void Processor::set(std::string_view name, std::string_view value) {
  const ContextKeeper keeper;
  Options changed = state_->options;
  changed.set(name, value);
  const std::vector<OptionInfo> all = OptionInfo::all();
  if (std::ranges::find(all, name, &OptionInfo::name)->scope() != OptionInfo::Scope::drawing) {
    throw UsageError(fmt::format("{} cannot change between frames; make a new Processor", name));
  }
  const options::Settings& settings = api::Access::state_of(changed).settings;
  state_->session.set_view(settings.view, settings.opacity);
  state_->options = changed;
}

void Processor::reset() {
  const ContextKeeper keeper;
  state_->session.reset();
}

std::vector<std::string> Processor::devices() const {
  std::vector<std::string> names;
  for (const stream::Unit* unit : state_->session.rig().working_units()) {
    names.push_back(to_string(unit->device->id()));
  }
  return names;
}

Recogniser Processor::recogniser() const {
  return api::make_recogniser(state_->session.recogniser(),
                              api::Access::state_of(state_->options).settings);
}

}  // namespace pulvinar
