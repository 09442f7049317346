#include "options/stage_spec.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "core/error.h"
#include "core/text.h"
#include "stream/stages/operator.h"

namespace pulvinar::options {
namespace {

constexpr std::size_t kMostStages = 64;
constexpr std::string_view kBreaks = " \t\r\n!";
constexpr std::string_view kNameLetters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";

using Words = std::vector<std::string>;

/// The words of each stage, without their quotes.
std::vector<Words> split_stages(std::string_view text) {
  std::vector<Words> stages(1);
  bool in_word = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (kBreaks.find(letter) != std::string_view::npos) {
      if (letter == '!') stages.emplace_back();
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) stages.back().emplace_back();
    if (letter != '"' && letter != '\'') {
      stages.back().back() += letter;
      continue;
    }
    const std::size_t end = text.find(letter, at + 1);
    if (end == std::string_view::npos) {
      throw UsageError(fmt::format("the quote at character {} is not closed", at + 1));
    }
    stages.back().back() += text.substr(at + 1, end - at - 1);
    at = end;
  }
  return stages;
}

const stream::OperatorKind& kind_named(std::string_view name) {
  Words names;
  for (const stream::OperatorKind& kind : stream::operator_kinds()) {
    if (kind.name == name) return kind;
    names.emplace_back(kind.name);
  }
  throw UsageError(fmt::format("'{}' is no stage; use {}, with ! between two", printable(name),
                               joined(names, ", ")));
}

void apply_word(StageSpec& spec, const std::string& word) {
  const std::size_t sign = word.find('=');
  const std::string key = word.substr(0, sign);
  const std::string value = sign == std::string::npos ? "true" : word.substr(sign + 1);
  const auto& parameters = kind_named(spec.kind).parameters;
  const auto parameter = std::ranges::find(parameters, key, &Parameter::name);
  if (sign == std::string::npos && (parameter == parameters.end() || parameter->takes_value())) {
    throw UsageError(
        fmt::format("'{}' is no switch; write NAME=VALUE, with quotes around a value that has "
                    "spaces, and ! between stages",
                    printable(word)));
  }
  if (key == "device") {
    const std::vector<devices::DeviceId> ids = devices::parse_device_list(value);
    if (ids.size() > 1) throw UsageError(fmt::format("'{}' is a list; name one device", value));
    if (!ids.empty()) spec.device = ids[0];
  } else if (key == "name") {
    check_stage_name(value);
    spec.name = value;
  } else {
    spec.given[key] = value;
  }
}

StageSpec parse_stage(const Words& words) {
  if (words.empty()) throw UsageError("a ! has no stage beside it");
  StageSpec spec{std::string(kind_named(lower_case(words[0])).name)};
  try {
    for (const std::string& word : std::span(words).subspan(1)) apply_word(spec, word);
    spec.check();
  } catch (const UsageError& error) {
    const std::string_view cause = error.what();  // Here a choice is written without dashes.
    throw UsageError(
        fmt::format("{}: {}", spec.kind, cause.substr(cause.starts_with("--") ? 2 : 0)));
  }
  return spec;
}

}  // namespace

stream::Operator StageSpec::build(stream::OperatorSetup setup) const {
  const stream::OperatorKind& own = kind_named(kind);
  setup.key = key();
  setup.values = ParameterValues(kind, own.parameters, given);
  setup.pin = device;
  return own.build(setup);
}

void StageSpec::check() const {
  std::ignore = build({});
}

std::vector<StageSpec> parse_stages(std::string_view text) {
  const std::vector<Words> all = split_stages(text);
  std::vector<StageSpec> stages;
  if (all.size() == 1 && all[0].empty()) return stages;
  if (all.size() > kMostStages)
    throw UsageError(fmt::format("there is room for {} stages", kMostStages));
  for (const Words& words : all) {
    StageSpec spec = parse_stage(words);
    const auto is_taken = [&] {
      return std::ranges::count(stages, spec.key(), &StageSpec::key) > 0;
    };
    if (!spec.name.empty() && is_taken())
      throw UsageError(fmt::format("two stages are named '{}'", spec.name));
    for (int number = 2; is_taken(); ++number) spec.name = fmt::format("{}{}", spec.kind, number);
    stages.push_back(std::move(spec));
  }
  return stages;
}

// No value that a stage accepts holds a quote.
std::string to_text(std::span<const StageSpec> stages) {
  Words texts;
  for (const StageSpec& spec : stages) {
    std::string& text = texts.emplace_back(spec.kind);
    for (const auto& [name, value] : spec.given) {
      const bool plain = value.find_first_of(kBreaks) == std::string::npos;
      text += fmt::format(" {0}={2}{1}{2}", name, value, plain ? "" : "\"");
    }
    if (spec.device) text += " device=" + to_string(*spec.device);
    if (!spec.name.empty()) text += " name=" + spec.name;
  }
  return joined(texts, " ! ");
}

void check_stage_name(std::string_view name) {
  if (name.empty() || name.find_first_not_of(kNameLetters) != std::string_view::npos) {
    throw UsageError("a name is made of letters, digits, - and _");
  }
}

}  // namespace pulvinar::options
