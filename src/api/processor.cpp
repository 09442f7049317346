#include "pulvinar/processor.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "api/access.h"
#include "api/processor_stream.h"
#include "api/recogniser_state.h"
#include "core/error.h"
#include "devices/context_keeper.h"
#include "options/option.h"

namespace pulvinar {

using devices::ContextKeeper;

struct [[gnu::visibility("hidden")]] Processor::State : api::ProcessorStream {
  using ProcessorStream::ProcessorStream;
};

Processor::Processor(const Options& options, int stream) {
  const ContextKeeper keeper;
  const options::Settings& settings = api::Access::state_of(options).settings;
  options::check_consistency(settings);
  if (settings.product != options::Product::view) {
    throw UsageError("a Processor cannot reframe or encode; use a Pipeline or an Engine");
  }
  state_ = std::make_unique<State>(api::SharedEngine::open(settings.devices), options, stream);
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
  state_->push(frame);
}

std::optional<Result> Processor::pop() {
  const ContextKeeper keeper;
  return state_->pop();
}

void Processor::discard() {
  const ContextKeeper keeper;
  state_->discard();
}

int Processor::pending() const {
  return state_->pending();
}

int Processor::ideal_pending() const {
  return state_->depth();
}

void Processor::draw(const Result& result, const Frame& frame, const Canvas& canvas) {
  const ContextKeeper keeper;
  state_->draw(result, frame, canvas);
}

void Processor::set(std::string_view name, std::string_view value) {
  const ContextKeeper keeper;
  Options changed = state_->options();
  changed.set(name, value);
  const std::vector<OptionInfo> all = OptionInfo::all();
  if (std::ranges::find(all, name, &OptionInfo::name)->scope() != OptionInfo::Scope::drawing) {
    throw UsageError(fmt::format("{} cannot change between frames; make a new Processor", name));
  }
  options::check_novelty(api::Access::state_of(changed).settings);
  state_->set_options(changed);
}

void Processor::reset() {
  const ContextKeeper keeper;
  state_->reset();
}

std::vector<std::string> Processor::devices() const {
  std::vector<std::string> names;
  for (const stream::LogicalDevice* each : state_->devices().working()) {
    names.push_back(to_string(each->device->id()));
  }
  return names;
}

std::vector<Label> Processor::recognize(const Frame& frame, const std::vector<Rect>& boxes) {
  const ContextKeeper keeper;
  std::ignore = recogniser();  // Throws if there is none.
  return state_->recognize(frame, boxes);
}

Recogniser Processor::recogniser() const {
  return api::make_recogniser(state_->recogniser(),
                              api::Access::state_of(state_->options()).settings);
}

}  // namespace pulvinar
