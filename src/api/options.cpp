#include "pulvinar/options.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "api/access.h"
#include "api/user_stage.h"
#include "core/error.h"
#include "core/text.h"
#include "options/config_file.h"
#include "options/option.h"
#include "options/suggestion.h"

namespace pulvinar {
namespace {

const options::Option& option_named(std::string_view name,
                                    options::Product product = options::Product::view) {
  std::vector<std::string_view> names;
  for (const options::Option* option : options::options_for(product)) {
    if (option->name == name) return *option;
    names.push_back(option->name);
  }
  const auto meant = options::nearest(name, names);
  const char* const command = product == options::Product::view       ? "run"
                              : product == options::Product::reframed ? "reframe"
                                                                      : "encode";
  throw UsageError(fmt::format("unknown option '{}'; {}", printable(name),
                               meant ? fmt::format("did you mean '{}'?", *meant)
                                     : fmt::format("see 'pulvinar {} --help'", command)));
}

/// Changes a copy of `state`, which replaces it unless `change` throws.
template <class State, class Change>
void copy_on_write(std::shared_ptr<const State>& state, const Change& change) {
  auto changed = std::make_shared<State>(*state);
  change(*changed);
  state = std::move(changed);
}

}  // namespace

Options::Options() : state_(std::make_shared<State>()) {}

Options::Options(std::initializer_list<std::pair<std::string_view, std::string_view>> values)
    : Options() {
  for (const auto& [name, value] : values) set(name, value);
}

Options Options::reframe() {
  Options made;
  copy_on_write(made.state_,
                [](State& state) { state.settings.product = options::Product::reframed; });
  return made;
}

Options Options::encode() {
  Options made;
  copy_on_write(made.state_,
                [](State& state) { state.settings.product = options::Product::encoded; });
  return made;
}

Options& Options::set(std::string_view name, std::string_view value) {
  const options::Option& option = option_named(name, state_->settings.product);
  try {
    // A command line cannot hold one, and a file's name would end there.
    if (value.find('\0') != std::string_view::npos) throw UsageError("the value has a zero byte");
    copy_on_write(state_, [&](State& state) { option.set(state.settings, value); });
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("{}: {}", name, error.what()));
  }
  return *this;
}

Options& Options::load(const std::string& config_file) {
  copy_on_write(state_,
                [&](State& state) { options::apply_config_file(config_file, state.settings); });
  return *this;
}

Options& Options::add_stage(std::string_view name, std::shared_ptr<Stage> stage,
                            const StageOptions& options) {
  stream::CustomOperator added = api::user_operator(name, std::move(stage), options);
  copy_on_write(state_, [&](State& state) { state.operators.push_back(std::move(added)); });
  return *this;
}

Options& Options::keep_pixels(Memory memory) {
  copy_on_write(state_, [&](State& state) {
    state.pixels = memory == Memory::host ? stream::kHostRgb : stream::kRgb;
  });
  return *this;
}

std::string Options::get(std::string_view name) const {
  return option_named(name, state_->settings.product).get(state_->settings);
}

std::vector<OptionInfo> OptionInfo::all() {
  std::vector<OptionInfo> all;
  for (std::size_t index = 0; index < options::table().size(); ++index) {
    all.push_back(OptionInfo(index));
  }
  return all;
}

std::string_view OptionInfo::name() const {
  return options::table()[index_].name;
}

std::string_view OptionInfo::help() const {
  return options::table()[index_].help;
}

OptionInfo::Kind OptionInfo::kind() const {
  switch (options::table()[index_].kind) {
    case Parameter::Kind::flag:
      return Kind::flag;
    case Parameter::Kind::integer:
      return Kind::integer;
    case Parameter::Kind::number:
    case Parameter::Kind::time:
      return Kind::number;
    case Parameter::Kind::choice:
      return Kind::choice;
    case Parameter::Kind::list:
      return Kind::list;
    default:
      return Kind::text;
  }
}

OptionInfo::Scope OptionInfo::scope() const {
  if (name() == "view" || name() == "opacity") return Scope::drawing;
  const std::string_view group = options::table()[index_].group;
  const auto is_beside = [&](std::string_view other) { return option_named(other).group == group; };
  const bool analysis =
      std::ranges::any_of(std::array{"model", "recognize", "detect", "devices"}, is_beside) ||
      name() == "stages";
  return analysis ? Scope::analysis : Scope::pipeline;
}

std::string OptionInfo::default_value() const {
  return options::table()[index_].get({});
}

double OptionInfo::least() const {
  return options::table()[index_].range.least;
}

double OptionInfo::most() const {
  return options::table()[index_].range.most;
}

std::vector<std::string_view> OptionInfo::choices() const {
  // Copies, so that each ends in a zero byte: callers pass them on to C, as GStreamer's enums need.
  static const auto words = [] {
    std::vector<std::vector<std::string>> of_each;
    for (const options::Option& option : options::table()) {
      const std::vector<std::string_view> views = option.choices();
      of_each.emplace_back(views.begin(), views.end());
    }
    return of_each;
  }();
  if (kind() != Kind::choice) return {};
  return {words[index_].begin(), words[index_].end()};
}

}  // namespace pulvinar
