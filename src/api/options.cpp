#include "pulvinar/options.h"

#include <fmt/core.h>

#include <algorithm>

#include "api/access.h"
#include "core/error.h"
#include "core/text.h"
#include "options/config_file.h"
#include "options/option.h"
#include "options/suggestion.h"

namespace pulvinar {
namespace {

const options::Option& option_named(std::string_view name) {
  if (const options::Option* option = options::find_option(name)) return *option;
  std::vector<std::string_view> names;
  for (const options::Option& option : options::table()) names.push_back(option.name);
  const auto meant = options::nearest(name, names);
  throw UsageError(
      fmt::format("unknown option '{}'; {}", printable(name),
                  meant ? fmt::format("did you mean '{}'?", *meant) : "see 'pulvinar run --help'"));
}

}  // namespace

Options::Options() : state_(std::make_shared<State>()) {}

Options::Options(std::initializer_list<std::pair<std::string_view, std::string_view>> values)
    : Options() {
  for (const auto& [name, value] : values) set(name, value);
}

Options& Options::set(std::string_view name, std::string_view value) {
  const options::Option& option = option_named(name);
  auto changed = std::make_shared<State>(*state_);
  try {
    // A command line cannot hold one, and a file's name would end there.
    if (value.find('\0') != std::string_view::npos) throw UsageError("the value has a zero byte");
    option.set(changed->settings, value);
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("{}: {}", name, error.what()));
  }
  state_ = std::move(changed);
  return *this;
}

Options& Options::load(const std::string& config_file) {
  auto changed = std::make_shared<State>(*state_);
  options::apply_config_file(config_file, changed->settings);
  state_ = std::move(changed);
  return *this;
}

std::string Options::get(std::string_view name) const {
  return option_named(name).get(state_->settings);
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
  const bool analysis = group == option_named("model").group || name() == "recognize" ||
                        name() == "stages" || group == option_named("devices").group;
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
