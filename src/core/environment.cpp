#include "core/environment.h"

#include <fmt/core.h>

#include <charconv>
#include <cstdlib>
#include <string_view>

#include "core/error.h"

namespace pulvinar {

std::optional<double> seconds_from_environment(const char* name, const char* zero_means) {
  const char* const variable = std::getenv(name);  // NOLINT(concurrency-mt-unsafe)
  if (variable == nullptr) return std::nullopt;
  const std::string_view text = variable;
  double seconds = 0;
  const auto [end, problem] = std::from_chars(text.begin(), text.end(), seconds);
  if (problem == std::errc() && end == text.end() && seconds >= 0) return seconds;
  throw UsageError(fmt::format("{} is '{}'; give it seconds, or 0 {}", name, text, zero_means));
}

}  // namespace pulvinar
