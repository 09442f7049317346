#include "cli/signal_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "core/error.h"
#include "core/text.h"
#include "options/text_file.h"

namespace pulvinar::cli {
namespace {

std::string_view remedy_for(std::string_view line) {
  if (line.find_first_of(" \t;") != std::string_view::npos) return "give one column";
  if (line.find(',') != std::string_view::npos) return "give one column, with a point in fractions";
  return "give one number a line";
}

}  // namespace

std::vector<float> parse_signal(std::string_view bytes, std::string_view name) {
  const std::optional<std::string> text = options::to_utf8(bytes);
  if (!text || text->find('\0') != std::string::npos)
    throw Error(
        fmt::format("{}: this is not text; give one number a line, or name a .wav file", name));
  std::vector<float> samples;
  bool may_be_heading = true;
  std::string_view rest = *text;
  for (std::size_t number = 1; !rest.empty(); ++number) {
    const std::string_view whole = rest.substr(0, rest.find_first_of("\r\n"));
    rest.remove_prefix(whole.size());
    rest.remove_prefix(rest.starts_with("\r\n") ? 2 : std::min<std::size_t>(rest.size(), 1));
    const std::string_view line = trimmed(whole.substr(0, whole.find('#')));
    if (line.empty()) continue;

    double value = 0;
    const char* start = line.data() + (line.starts_with('+') ? 1 : 0);
    const auto [end, problem] = std::from_chars(start, line.data() + line.size(), value);
    if (std::exchange(may_be_heading, false) && end == line.data()) continue;
    if (problem != std::errc() || end != line.data() + line.size() ||
        !(std::abs(value) <= std::numeric_limits<float>::max())) {
      throw Error(fmt::format("{}:{}: '{}' is not a finite number; {}", name, number,
                              printable(line.substr(0, 40)), remedy_for(line)));
    }
    samples.push_back(static_cast<float>(value));
  }
  return samples;
}

}  // namespace pulvinar::cli
